"""What a metric's demo consists of."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from refscore.demo.form import Form
from refscore.report.explain.view import View
from refscore.scorers.base import Scorer


@dataclass(frozen=True)
class Demo:
    """One metric's page. Visitors choose among the variants and languages, and set no other option."""

    scorer_class: type[Scorer[Any]]
    view: View
    summary: str
    #: The range of the scores, in words.
    scale: str
    #: By label. The page opens with the first.
    examples: Mapping[str, Form]
    #: A few words on each variant.
    variants: Mapping[str, str] = field(default_factory=dict)
    #: The options that whoever runs the page may set, each as REFSCORE_DEMO_<METRIC>_<OPTION>.
    host_options: Sequence[str] = ()
    #: More of those, which only the "soft" variant takes.
    soft_host_options: Sequence[str] = ()
    #: Options that the page needs and that cannot change a score.
    quiet_options: Mapping[str, object] = field(default_factory=dict)
    #: Corpora for the `idf` option by language code, one image to a line. Empty if there is no such option.
    corpora: Mapping[str, str] = field(default_factory=dict)
    most_rows: int = 200

    @property
    def name(self) -> str:
        return self.scorer_class.name

    @property
    def title(self) -> str:
        return self.scorer_class().title

    @property
    def languages(self) -> Mapping[str, str]:
        return LANGUAGES if "lang" in self.scorer_class.option_types() else {}

    def offered_variants(self) -> list[str]:
        """Return the variants on offer: "soft" only where its libraries are installed."""
        has_encoder = all(map(find_spec, ("torch", "transformers")))
        return [variant for variant in self.scorer_class.variants if variant != "soft" or has_encoder]

    def options_from_environment(self, variant: str) -> dict[str, str]:
        """Return the host's options that are set and that this variant takes."""
        options = [*self.host_options, *(self.soft_host_options if variant == "soft" else ())]
        variables = {option: f"REFSCORE_DEMO_{self.name}_{option}".upper() for option in options}
        return {option: os.environ[name] for option, name in variables.items() if os.environ.get(name)}


LANGUAGES = {"English, or any written with spaces": "", "Korean": "ko", "Chinese": "zh", "Japanese": "ja"}
