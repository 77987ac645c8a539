"""What a metric's demo consists of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from refscore._runtime.messages import Option
from refscore.core.scorer import Scorer
from refscore.demo.form import Form
from refscore.report.explain.view import View


@dataclass(frozen=True)
class Demo:
    """One metric's part of the page. It has a control for `lang` and `tokenizer` if the scorer takes them."""

    scorer_class: type[Scorer[Any]]
    view: View
    summary: str
    #: The range of the scores, in words.
    scale: str
    #: By label. The page opens with the first metric's first.
    examples: Mapping[str, Form]
    #: A few words on each variant.
    variants: Mapping[str, str] = field(default_factory=dict)
    #: Further options that visitors may turn on, by label. Any that a warning advises belongs here.
    #: Labels that start alike, as "Order: 1" and "Order: 2" do, make one menu.
    switches: Mapping[str, Option] = field(default_factory=dict)
    #: What a variant's first score waits for, such as "a model".
    loads: Mapping[str, str] = field(default_factory=dict)
    #: Whether the metric is too slow to run with the others, and so waits until a visitor chooses it.
    on_request: bool = False
    #: The options that whoever runs the page may set, each as REFSCORE_DEMO_<METRIC>_<OPTION>.
    host_options: Sequence[str] = ()
    #: The variants that need a text encoder, and the further options that the host may set for each.
    encoder_variants: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Options that the page uses unless the host sets them.
    default_options: Mapping[str, object] = field(default_factory=dict)
    #: Corpora for the `idf` option by language, one image to a line. Empty if there is no such option.
    corpora: Mapping[str, str] = field(default_factory=dict)
    #: A Space looks at the clock after this much text, which the metric must score within a few seconds.
    piece_characters: int = 5_000
    #: What the page's code gives to `evaluate.load`. Without it, the code uses the installed package.
    module: str | None = None

    @property
    def name(self) -> str:
        return self.scorer_class.name

    @property
    def title(self) -> str:
        return self.scorer_class().title

    @property
    def default_variant(self) -> str:
        return next(iter(self.scorer_class.variants))

    def takes(self, option: str) -> bool:
        """Whether the scorer has this option."""
        return option in self.scorer_class.option_types()

    def offered_variants(self) -> dict[str, str]:
        """Return the variants by label. Those that need a text encoder are left out without its libraries."""
        has_encoder = all(map(find_spec, ("torch", "transformers")))
        names = [key for key in self.scorer_class.variants if has_encoder or key not in self.encoder_variants]
        return {f"{name}: {self.variants[name]}" if name in self.variants else name: name for name in names}

    def host_variables(self, variant: str) -> dict[str, str]:
        """Return the environment variable of each option that the host may set for this variant."""
        options = [*self.host_options, *self.encoder_variants.get(variant, ())]
        return {option: f"REFSCORE_DEMO_{self.name}_{option}".upper() for option in options}
