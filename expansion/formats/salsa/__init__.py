"""This package handles SALSA/TIGER XML, which anchors frames on the nodes of constituent trees."""
