"""Who may use each address: the least role, as docs/members.md has it. `N` is an id."""

PAGES = {
    ("GET", "viewer"): """
        review/cards/ suggested/cards/ recheck/cards/ . history/ jobs/ lexicon/ lexicon/add/
        lexicon/search/ lexicon/names/ lexicon/frames/N/ lexicon/frames/N/roles/N/
        lexicon/frames/N/relations/N/ lexicon/frames/N/reshape/ lexicon/units/N/
        lexicon/units/N/annotated/ lexicon/units/N/valence/ lexicon/units/N/edit/ texts/ texts/N/
        export/ export/N/manifest/ label/ search/ sentences/suggestions/ sentences/N/tokens/
        sentences/N/words/N/ sentences/N/words/N/suggestion/ sentences/N/words/N/history/ work/
        team/ members/ guidelines/ guidelines/text/ guidelines/N/ comments/ comments/threads/
        seeds/ seeds/N/ bulk/ model/ review/ suggested/ recheck/ units/ quality/ training/
        links/ links/cards/ links/context/
    """,
    ("GET", "annotator"): """
        work/N/
    """,
    ("GET", "curator"): """
        team/agreement/ team/adjudication/
    """,
    ("GET", "manager"): """
        texts/N/purge/ purge/ team/assign/ crowds/ crowds/new/ crowds/N/ crowds/N/templates/N/
        crowds/N/preview/ crowds/N/workers/ crowds/N/workers/csv/ crowds/N/report/
        crowds/N/judgments/csv/ team/assignments/N/close/ team/assignments/N/people/ history/N/undo/
    """,
    ("POST", "viewer"): """
        export/ search/export/
    """,
    ("POST", "annotator"): """
        decisions/ jobs/N/cancel/ jobs/N/dismiss/ lexicon/frames/ lexicon/frames/N/clone/
        lexicon/frames/N/roles/ lexicon/frames/N/units/ texts/parse/ sentences/N/tokens/ work/N/
        comments/new/ expand/ train/ units/find/ units/N/ skipped/ links/decisions/
        corpora/resume/
    """,
    ("POST", "curator"): """
        history/N/undo/ lexicon/frames/N/definition/ lexicon/frames/N/roles/N/
        lexicon/frames/N/relations/ lexicon/frames/N/relations/N/ lexicon/frames/N/reshape/
        lexicon/frames/N/remove/ lexicon/units/N/edit/ guidelines/ guidelines/N/
    """,
    ("POST", "manager"): """
        lexicon/add/ lexicon/flags/ texts/ texts/N/purge/ imports/ imports/N/ archive/ purge/
        team/assign/ team/assignments/N/close/ members/ members/N/role/ members/N/remove/
        invitations/N/revoke/ crowds/new/ crowds/N/ crowds/N/act/ crowds/N/templates/N/
        crowds/N/workers/ quality/test-set/ training/ corpora/ corpora/N/remove/
        team/assignments/N/people/
    """,
}
API = {
    ("DELETE", "curator"): """
        frames/N/ roles/N/ units/N/ relations/N/
    """,
    ("DELETE", "manager"): """
        imports/N/ members/N/ invitations/N/ campaigns/N/ corpora/N/
    """,
    ("GET", "viewer"): """
        . overview/ imports/ imports/N/ assignments/ progress/ documents/ documents/N/ sentences/
        sentences/N/ sentences/N/suggestions/ sentences/N/words/N/ annotations/ annotations/N/
        annotations/N/history/ search/words/ search/counts/ search/csv/ frames/ frames/N/ roles/N/
        units/ units/N/ units/N/occurrences/ units/N/annotations/ units/N/valences/
        units/N/realisations/ relations/ relations/N/ jobs/ jobs/N/ queues/review/
        queues/suggested/ queues/groups/ queues/recheck/ proposals/N/ seeds/ seeds/N/neighbours/
        proposed-units/ quality/ quality/versions/ quality/disputes/ training/ model/
        events/N/manifest/ events/ events/N/ members/ guidelines/ guidelines/versions/
        guidelines/frames/ threads/ threads/N/ queues/links/ documents/N/chains/ corpora/
    """,
    ("GET", "curator"): """
        disputes/ agreement/
    """,
    ("GET", "manager"): """
        events/N/undo/
        invitations/ unclaimed-names/ campaigns/ campaigns/N/ campaigns/N/templates/
        campaigns/N/preview/ campaigns/N/report/ campaigns/N/workers/ campaigns/N/workers/csv/
        campaigns/N/judgments/ campaigns/N/judgments/csv/ documents/N/purge/
    """,
    ("PATCH", "curator"): """
        frames/N/ roles/N/ units/N/ relations/N/
    """,
    ("PATCH", "manager"): """
        imports/N/ training/ campaigns/N/
    """,
    ("POST", "viewer"): """
        frames/N/reshape/preview/ export/ search/export/ sentences/N/candidates/
    """,
    ("POST", "annotator"): """
        assignments/N/leases/ leases/N/end/ sentences/N/corrections/ annotations/
        annotations/N/withdraw/ annotations/N/restore/ annotations/N/undo/ frames/ frames/adopt/
        frames/proto/ frames/N/clone/ frames/N/roles/ frames/N/units/ expand/ train/ parse/
        proposed-units/find/ jobs/N/cancel/ jobs/N/dismiss/ queues/recheck/N/
        queues/restore-skipped/ proposals/ proposals/decisions/ proposals/N/decision/
        proposed-units/N/decision/ annotations/N/threads/ threads/N/ annotations/N/link/
        documents/N/chains/ documents/N/chains/detach/ documents/N/chains/undo/ corpora/resume/
    """,
    ("POST", "curator"): """
        disputes/N/ruling/ disputes/N/reopen/ relations/ frames/N/reshape/ proposals/withdraw/
        events/N/undo/
    """,
    ("POST", "manager"): """
        lexicon/ imports/ imports/text/ imports/N/confirm/ assignments/ assignments/N/close/
        test-set/ invitations/ campaigns/ campaigns/N/open/ campaigns/N/close/ campaigns/N/link/
        archive/ documents/N/purge/ purge/ corpora/
    """,
    ("PUT", "annotator"): """
        leases/N/ sentences/N/complete/ annotations/N/
    """,
    ("PUT", "curator"): """
        guidelines/
    """,
    ("PUT", "manager"): """
        assignments/N/people/
        flags/ members/N/ campaigns/N/templates/N/ campaigns/N/workers/N/
    """,
}
OUTSIDE_PROJECTS = {
    ("GET", "anybody"): "/login/ /welcome/N/ /reset/N/ /invitation/N/ /crowd/N/",
    ("POST", "anybody"): """
        /login/ /welcome/N/ /reset/N/ /invitation/N/ /crowd/N/join/ /crowd/N/work/
    """,
    ("GET", "account"): """
        / /about/ /account/ /projects/new/ /api/ /api/docs/ /api/tokens/ /api/v1/schema/
        /api/v1/user/ /api/v1/tokens/ /api/v1/projects/ /api/v1/framenet/frames/
    """,
    ("POST", "account"): """
        /logout/ /account/ /projects/new/ /projects/restore/ /projects/demo/ /api/tokens/
        /api/v1/user/password/ /api/v1/tokens/ /api/v1/projects/ /api/v1/projects/join/
        /api/v1/projects/demo/ /api/v1/projects/restore/
    """,
    ("POST", "owner"): "/api/tokens/N/revoke/",
    ("DELETE", "owner"): "/api/v1/tokens/N/",
    ("GET", "administrator"): "/accounts/ /api/v1/accounts/",
    ("POST", "administrator"): "/accounts/ /api/v1/accounts/reset-links/",
}
