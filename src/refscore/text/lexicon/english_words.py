"""The word lists of the sentence splitter, in lower case.

An everyday abbreviation or function word is listed only if `nltk.sent_tokenize` treats it as one. That is why
"etc", "e.g" and "gov" are absent: NLTK ends a sentence after each.
"""


def _words(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


ABBREVIATIONS = _words(
    # Titles
    "mr mrs ms messrs dr prof st jr sr gen col lt maj adm sen rep reps ph.d m.b.a",
    # Companies
    "inc corp co cos ltd bros s.a n.v s.p.a a.g l.p",
    # Dates and times
    "jan feb aug sep sept oct nov dec tues wed fri a.m p.m a.d",
    # Places
    "u.s u.k u.n u.s.a u.s.s.r l.a d.c ave ct",
    "ala ariz calif colo conn fla ga ill kan ky mich minn nev ok okla ore pa tenn va vt wash wis",
    "n.c n.d n.h n.j n.m n.y r.i s.c w.va",
    # Units and the like
    "ft mg yr vs",
    # Initials
    "c d e f g h k l m n p r s t v w a.c j.c j.j j.k j.p j.r r.j t.j",
)

# With a capital, these start a new sentence even after an abbreviation or an ellipsis.
SENTENCE_OPENERS = _words(
    "the this these there here it i he they her your which some many most both either neither such",
    "someone anyone nothing anything",
    "but nor so yet if when whether although though while since unless",
    "in without under among between through according unlike despite given",
    "however meanwhile meantime moreover furthermore nevertheless nonetheless instead indeed thus therefore",
    "still even separately similarly likewise finally besides otherwise accordingly overall",
    "earlier currently recently previously eventually ultimately initially yesterday sometimes already",
    "unfortunately certainly apparently typically naturally surprisingly",
    "were does being please yes",
)

# With a capital, these are not taken for a surname after an initial, as in "plan B. We left".
FUNCTION_WORDS = (SENTENCE_OPENERS - {"i"}) | _words(
    "a an that those its she we you his our their my who what where why how whose",
    "much all each every no not none other others another several few one two three more",
    "everyone everybody everything somebody something nobody whatever",
    "and or for because as until once after before",
    "on at by with from to of over during about against like",
    "also then now later today last next first second perhaps maybe only just often again rather",
    "is are was do did can could will would should may might have has had having let",
)
