"""Repairing a parser's tree before any tuple is read from it. A sound tree passes through unchanged."""

from refscore.scorers.spice.grammar import rebuild
from refscore.scorers.spice.lexicon import base_form
from refscore.scorers.spice.retagging import retag
from refscore.scorers.spice.tree import ADJECTIVES, NOUNS, PLURALS, VERBS, Tree, Word, remove_words, tag_at
from refscore.scorers.spice.words import AUXILIARIES, PLURAL_ONLY_NOUNS

# Beyond this length a sentence is prose, which a trained parser handles better than the caption grammar.
_LONGEST_REPAIRED = 30
_INFLECTED = PLURALS | {"VBD", "VBG", "VBN", "VBZ"}


def repair(tree: Tree, *, keep_gerund_nouns: bool = False) -> None:
    """Rejoin hyphenated words, correct tags and lemmas, and rebuild the tree if it is unsound."""
    join_hyphenated_words(tree)
    if len(tree) <= _LONGEST_REPAIRED:
        tags = [word.tag for word in tree]
        retag(tree, keep_gerund_nouns=keep_gerund_nouns)
        reclassed = [word for word, tag in zip(tree, tags, strict=True) if word.tag[:1] != tag[:1]]
        for word in reclassed:
            word.lemma = word.text
        if reclassed or not is_sound(tree):
            rebuild(tree)
    standardize_lemmas(tree)


def join_hyphenated_words(tree: Tree) -> None:
    """Make one word of "snow", "-" and "covered", as the official tokenizer leaves them."""
    spans: list[list[Word]] = []
    for hyphen in tree[1:-1]:
        if hyphen.text == "-" and not hyphen.space_after and not tree[hyphen.index - 1].space_after:
            if not spans or spans[-1][-1].index < hyphen.index - 1:
                spans.append([tree[hyphen.index - 1]])
            spans[-1] += tree[spans[-1][-1].index + 1 : hyphen.index + 2]
    spare = []
    for span in spans:
        head = next(word for word in reversed(span) if word.head not in span)
        head.text = head.lemma = "".join(word.text for word in span)
        head.space_after = span[-1].space_after
        if head.head is not None and head.head.index > head.index and head.relation in ("amod", "compound"):
            head.tag, head.relation = "JJ", "amod"
        for word in span:
            if word is not head:
                word.attach(head)
                spare.append(word)
    if spare:
        remove_words(tree, spare)


def is_sound(tree: Tree) -> bool:
    """Tell whether every relation suits the tags at its two ends."""
    return not any(word.head is not None and _is_misattached(tree, word, word.head) for word in tree)


def _is_misattached(tree: Tree, word: Word, head: Word) -> bool:
    match word.relation:
        case "det" | "nummod":
            return _is_verb(head)
        case "amod" | "compound":
            if word.tag == "VBG" and tag_at(tree, word.index - 1) in NOUNS:
                # "Player swinging racket" is a clause, not one long compound.
                return not any(other.tag in VERBS for other in tree[: word.index])
            return _is_verb(head) or (word.relation == "compound" and word.tag in VERBS)
        case "nsubj" | "obj":
            is_bare_adjective = word.tag in ADJECTIVES and word.child("conj") and not word.child("det")
            return (
                word.tag in VERBS or bool(is_bare_adjective) or not (head.tag in VERBS or head.child("cop"))
            )
        case "nmod" | "obl":
            return word.tag in VERBS
        case "acl" | "acl:relcl" | "advcl" | "ccomp":
            return word.tag in NOUNS and not word.child("cop")
        case "dep":
            return word.tag.isalpha()
    return False


def _is_verb(word: Word) -> bool:
    return word.tag in VERBS and word.relation != "amod"


def standardize_lemmas(tree: Tree) -> None:
    """Give each word the lemma that the official scorer would, whatever the parser's conventions."""
    for word in tree:
        if word.tag in ADJECTIVES or word.text in PLURAL_ONLY_NOUNS:
            word.lemma = word.text
        elif word.tag == "NN":
            # A tagger may miss an irregular plural, or strip the "s" of a singular.
            word.lemma = word.text if word.text.endswith("s") else base_form(word.text, False) or word.text
            word.tag = "NN" if word.lemma == word.text else "NNS"
        elif word.tag in _INFLECTED and word.lemma not in AUXILIARIES:
            word.lemma = base_form(word.text, word.tag in VERBS) or word.lemma
