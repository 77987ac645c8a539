"""Writing trees briefly: each word is text/TAG/head/relation, and then /lemma if that differs."""

from refscore.scorers.spice.tree import Token, build_tree


def tokens(notation):
    words = [word.split("/") for word in notation.split()]
    return [Token(w[0], w[4] if len(w) > 4 else w[0], w[1], int(w[2]), w[3]) for w in words]


def tree(notation):
    return build_tree(tokens(notation))


def conllu(notation):
    return "".join(
        f"{number}\t{token.text}\t{token.lemma}\t_\t{token.tag}\t_\t{token.head}\t{token.relation}\t_\t_\n"
        for number, token in enumerate(tokens(notation), start=1)
    )


def parts(text):
    """Turn "dog; dog, brown" into a set of tuples."""
    return {tuple(part.strip() for part in found.split(",")) for found in text.split(";") if found}


def is_one_tree(words):
    reached = [word for word in words if word.head is None]
    roots = len(reached)
    for word in reached:
        assert all(child.head is word for child in word.children)
        reached += word.children
    return roots == 1 and sorted(word.index for word in reached) == list(range(len(words)))
