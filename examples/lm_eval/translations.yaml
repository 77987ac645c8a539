task: translations
class: !function refscore.integrations.lm_eval.Task
refscore:
  metrics: [bleu, chrf, ter, cider_d]
  lang: de
dataset_path: json
dataset_kwargs:
  data_files:
    test: examples/translations.jsonl
test_split: test
doc_to_text: "translate English to German: {{source}}"
doc_to_target: references
generation_kwargs:
  until: ["\n"]
  max_gen_toks: 64
