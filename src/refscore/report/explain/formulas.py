"""Formulas that several metrics share."""

from refscore.report.explain.markup import Html, equation


def f_measure(title: str, precision: float, recall: float, score: float, beta: float = 1) -> Html:
    """Return the harmonic mean of P and R, in which R counts `beta` times as much."""

    def filled(p: str, r: str) -> str:
        weighted = p if beta == 1 else f"{beta**2:g} × {p}"
        return f"{1 + beta**2:g} × {p} × {r} / ({weighted} + {r})"

    return equation(title, filled("P", "R"), filled(f"{precision:.3f}", f"{recall:.3f}"), f"{score:.4f}")
