"""Queries that give their rows in the order in which SQLite gives them."""

from collections.abc import Iterator
from typing import Any

from django.db.backends.postgresql import compiler
from django.db.models import F, JSONField, UniqueConstraint
from django.db.models.expressions import Col, OrderBy
from django.db.models.fields.json import HasKeyLookup, KeyTransform
from django.db.models.lookups import In
from django.db.models.query import MAX_GET_RESULTS

from annotator.database.dialects import Many, among

_django: Any = compiler  # the stubs lack its hooks
SQLAggregateCompiler = _django.SQLAggregateCompiler
SQLInsertCompiler = _django.SQLInsertCompiler


class _OurTypes:
    connection: Any
    _is_looking_into_json = False

    def compile(self, node: Any) -> Any:
        if isinstance(node, In) and isinstance(node.rhs, Many):
            column, parameters = node.process_lhs(self, self.connection)  # type: ignore[arg-type]
            return f"{column} {among()}", [*parameters, *node.rhs.params]
        was_looking = self._is_looking_into_json
        self._is_looking_into_json |= isinstance(node, KeyTransform | HasKeyLookup)
        try:
            sql, parameters = super().compile(node)  # type: ignore[misc]
        finally:
            self._is_looking_into_json = was_looking
        if was_looking and isinstance(node, Col) and isinstance(node.target, JSONField):
            sql += "::jsonb"  # it is stored as text
        return sql, parameters


class SQLUpdateCompiler(_OurTypes, _django.SQLUpdateCompiler):  # type: ignore[misc]
    pass


class SQLDeleteCompiler(_OurTypes, _django.SQLDeleteCompiler):  # type: ignore[misc]
    pass


class SQLCompiler(_OurTypes, _django.SQLCompiler):  # type: ignore[misc]
    def _order_by_pairs(self) -> Iterator[tuple[Any, bool]]:
        """PostgreSQL's own order changes with every update, so the id decides what is left open."""
        pairs = list(super()._order_by_pairs())
        for order, is_reference in pairs:
            yield _nulls_lowest(order), is_reference
        is_get = not pairs and self.query.high_mark == MAX_GET_RESULTS
        for column in () if is_get or self._leaves_no_ties(pairs) else self._tiebreakers():
            yield _nulls_lowest(OrderBy(column)), False

    def _leaves_no_ties(self, pairs: list[tuple[Any, bool]]) -> bool:
        """One more column would then only keep an index from giving the order."""
        fields = {getattr(_column(order), "target", None) for order, _ in pairs}
        meta = self.query.get_meta()
        return bool(fields) and any(
            isinstance(each, UniqueConstraint)
            and each.fields
            and not each.condition
            and fields >= set(map(meta.get_field, each.fields))
            for each in meta.constraints
        )

    def _tiebreakers(self) -> list[Any]:
        query, selected = self.query, [column for column, _, _ in self.select]
        columns = [column for column in selected if isinstance(column, Col)]
        if query.subquery or query.combinator or not columns:  # as for `exists` and `count`
            return []
        is_grouped = query.distinct or any(column.contains_aggregate for column in selected)
        if not query.default_cols and (is_grouped or query.group_by is not None):
            return columns
        return [F("pk")]


def _column(order: Any) -> Any:
    """Also behind a reference to a selected one."""
    return getattr(order.expression, "source", order.expression)


def _nulls_lowest(order: Any) -> Any:
    """Only for a column that may be null: the words keep PostgreSQL from using a plain index."""
    may_be_null = getattr(getattr(_column(order), "target", None), "null", False)
    if not may_be_null or order.nulls_first or order.nulls_last:
        return order
    placing = {"nulls_last" if order.descending else "nulls_first": True}
    return OrderBy(order.expression, order.descending, **placing)
