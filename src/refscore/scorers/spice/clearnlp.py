"""Converting the ClearNLP dependencies of spaCy's English pipelines to Universal Dependencies.

ClearNLP makes heads of prepositions and of "be", and chains conjuncts. UD makes heads of content words.
"""

from refscore.scorers.spice.tree import NOUNS, VERBS, Tree, Word

_RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
    # Prepositions that turned out to have no object.
    "agent": "advmod",
    "prep": "advmod",
    "pcomp": "advmod",
    "pobj": "obl",
}


def to_universal(tree: Tree) -> None:
    """Rewrite a ClearNLP tree in place."""
    for word in tree:
        if word.relation == "nmod":  # in ClearNLP, a modifier before its noun
            word.relation = "compound" if word.tag in NOUNS else "amod"
    # From the right, so that in "out of the box" the box has replaced "of" when it is "out"'s turn.
    for word in reversed(tree):
        if word.children and word.tag not in NOUNS:
            _lower_preposition(word)
    for word in tree:
        if word.lemma == "be" and word.children:
            _lower_copula(word)
    for word in tree:
        head = word.head
        if word.relation == "conj" and head is not None and head.relation == "conj" and head.head is not None:
            word.attach(head.head)
        elif word.relation == "cc" and head is not None:
            later = [other for other in head.children_by("conj") if other.index > word.index]
            word.attach(later[0] if later else head)
        word.relation = _RENAMED.get(word.relation, word.relation)


def _lower_preposition(preposition: Word) -> None:
    """Put a preposition's object in its place, with the preposition as a marker."""
    relation = preposition.relation
    content = preposition.child("pobj", "pcomp")
    if content is None and relation in ("prep", "agent"):
        content = preposition.child("obl")
    if content is None:
        return
    is_clause = content.tag in VERBS and content.relation == "pcomp"
    content.replace(preposition, "mark" if is_clause else "case")
    for child in list(preposition.children):
        child.attach(content)

    under_noun = content.head is not None and content.head.tag in NOUNS
    if relation in ("conj", "ROOT"):
        return
    if is_clause:
        content.relation = "acl" if under_noun else "advcl"
    elif relation == "agent":
        content.relation = "obl:agent"
    else:
        content.relation = "nmod" if under_noun else "obl"


def _lower_copula(be: Word) -> None:
    """Make the predicate of "be" the head of its clause. In "there is", "be" remains the head."""
    if be.child("expl"):
        for subject in be.children_by("attr"):
            subject.relation = "nsubj"
        return
    after = [child for child in be.children if child.index > be.index]
    for relations in (("attr", "acomp"), ("obl",), ("advmod",)):
        predicate = next((child for child in after if child.relation in relations), None)
        if predicate is not None:
            predicate.replace(be, "cop")
            for child in list(be.children):
                child.attach(predicate)
            return
