"""Our own inference for all five classes of COMET model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean

import torch
from tqdm.auto import tqdm

from refscore._runtime.digests import digest
from refscore.neural.batching import EmbeddingCache, Ids
from refscore.neural.devices import exact_inference
from refscore.scorers.comet.checkpoint import Weights, read_checkpoint
from refscore.scorers.comet.encoder import Encoded, Encoder
from refscore.scorers.comet.files import ModelFiles
from refscore.scorers.comet.heads import Head, find_error_spans, xcomet_score
from refscore.scorers.comet.rows import ErrorSpan, Row, RowScore
from refscore.scorers.comet.settings import resolve_settings
from refscore.scorers.comet.tokenizer import Tokens

_HEAD_BATCH = 256
# About 100,000 embeddings of XLM-R large.
_CACHE_BYTES = 512 << 20

Encode = Callable[[Iterable[Ids]], dict[Ids, Encoded]]


class NativeModel:
    """A checkpoint loaded onto a device, with its cache of encoded texts."""

    def __init__(self, files: ModelFiles, device: torch.device, dtype: str) -> None:
        tensors, saved = read_checkpoint(files.checkpoint)
        weights = Weights(tensors, device)
        self._settings = settings = resolve_settings(files.read_hparams(), saved)
        self._device = device
        self._encoder = Encoder(settings, weights, files.folder, device, getattr(torch, dtype))
        self._tokenizer = tokenizer = self._encoder.tokenizer
        self.head = Head(settings, weights, self._encoder.width)
        self._cache: EmbeddingCache[Encoded] = EmbeddingCache(device, _CACHE_BYTES)

        self.encoder_digest = digest(*self._encoder.files, length=12)
        self.inputs = settings.inputs
        self.max_tokens = tokenizer.max_joined_tokens if settings.joins_texts else tokenizer.max_tokens
        self.layer_transformation = settings.layer_transformation

    def predict(self, rows: Sequence[Row], *, batch_tokens: int | None, progress_bar: bool) -> list[RowScore]:
        """Score each row."""
        score = self._score_joined if self._settings.joins_texts else self._score_apart
        with exact_inference(self._device):
            return score(rows, partial(self._encode, batch_tokens=batch_tokens, progress_bar=progress_bar))

    def embed(
        self, texts: Sequence[str], *, batch_tokens: int | None, progress_bar: bool
    ) -> tuple[torch.Tensor, int]:
        """Return the texts' embeddings, on the device, and how many texts were cut."""
        tokens = self._tokenizer.tokenize(texts)
        encoded = self._encode((each.ids for each in tokens.values()), batch_tokens, progress_bar)
        rows = torch.stack([encoded[tokens[text].ids].embedding for text in texts]).to(self._device)
        return rows, sum(each.truncated for each in tokens.values())

    def _score_apart(self, rows: Sequence[Row], encode: Encode) -> list[RowScore]:
        """Score with an estimator or a ranking model, which encodes each text alone."""
        texts = [[text for text in row if text is not None] for row in rows]
        columns = list(zip(*texts, strict=True))
        # Translations come first, so that sources and references are the last to leave the cache.
        tokens = self._tokenizer.tokenize(text for column in columns for text in column)
        encoded = encode(each.ids for each in tokens.values())
        scores = self._run_head([[encoded[tokens[text].ids] for text in column] for column in columns])
        return [
            RowScore(score, any(tokens[text].truncated for text in row))
            for score, row in zip(scores, texts, strict=True)
        ]

    def _score_joined(self, rows: Sequence[Row], encode: Encode) -> list[RowScore]:
        """Score with a unified model or xCOMET, which encodes all texts of a row together."""
        tags_errors = self._settings.word_layer is not None
        texts = (text for row in rows for text in row if text is not None)
        tokens = self._tokenizer.tokenize(texts, offsets=tags_errors)
        passes = [self._passes([tokens[text] for text in row if text is not None]) for row in rows]
        encoded = encode(joined.ids for row_passes in passes for joined in row_passes)
        score_of = dict(zip(encoded, self._run_head([list(encoded.values())]), strict=True))

        results = []
        for row, row_passes in zip(rows, passes, strict=True):
            scores = [score_of[joined.ids] for joined in row_passes]
            spans = self._error_spans(tokens[row.translation], row_passes, encoded) if tags_errors else None
            is_xcomet = self._settings.model_class == "xcomet_metric"
            score = xcomet_score(scores, spans or []) if is_xcomet else fmean(scores)
            results.append(RowScore(score, any(joined.truncated for joined in row_passes), spans))
        return results

    def _passes(self, texts: list[Tokens]) -> list[Tokens]:
        """Return a row's sequences to encode: with a source and a reference, each alone and then both."""
        if len(texts) < 3:
            return [self._tokenizer.join(texts)]
        translation, source, reference = texts
        return [
            self._tokenizer.join(part) for part in ([translation, source], [translation, reference], texts)
        ]

    def _error_spans(
        self, translation: Tokens, passes: list[Tokens], encoded: dict[Ids, Encoded]
    ) -> list[ErrorSpan]:
        probabilities = [encoded[joined.ids].label_probabilities for joined in passes]
        return find_error_spans(
            [each for each in probabilities if each is not None],
            translation.offsets,
            self._settings.error_labels,
            lambda positions: self._tokenizer.decode(passes[0].ids[positions]),
        )

    def _encode(
        self, sequences: Iterable[Ids], batch_tokens: int | None, progress_bar: bool
    ) -> dict[Ids, Encoded]:
        bar = partial(tqdm, desc="COMET", unit="token", unit_scale=True, disable=not progress_bar)
        return self._cache.embed(sequences, self._encoder.encode, bar, batch_tokens)

    def _run_head(self, columns: Sequence[Sequence[Encoded]]) -> list[float]:
        scores: list[float] = []
        for start in range(0, len(columns[0]), _HEAD_BATCH):
            embeddings = [
                torch.stack([each.embedding for each in column[start : start + _HEAD_BATCH]]).to(self._device)
                for column in columns
            ]
            scores += self.head(*embeddings).tolist()
        return scores
