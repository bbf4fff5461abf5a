"""worker.py TASK FOLDER: answer a JSON list of inputs, as a user without morphpiece would."""

import hashlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Answer = Callable[[Any], Any]


def _round_trip(encode: Callable[[str], list[int]], decode: Callable[[list[int]], Any]) -> Answer:
    return lambda text: (ids := encode(text), decode(ids))


def tokenizers(folder: Path) -> Answer:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(tokenizer, "compile"):  # from version 1
        tokenizer = tokenizer.compile()
    return _round_trip(lambda text: list(tokenizer.encode(text).ids), tokenizer.decode)


def transformers(folder: Path) -> Answer:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    return _round_trip(tokenizer.encode, tokenizer.decode)


def tiktoken(folder: Path) -> Answer:
    from tiktoken import Encoding
    from tiktoken.load import load_tiktoken_bpe

    stored = json.loads((folder / "tokenizer.json").read_bytes())
    ranks = folder / "tokenizer.tiktoken"
    digest = hashlib.sha256(ranks.read_bytes()).hexdigest()
    encoding = Encoding(
        folder.name,
        pat_str=stored["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"],
        mergeable_ranks=load_tiktoken_bpe(str(ranks), expected_hash=digest),
        special_tokens={token["content"]: token["id"] for token in stored["added_tokens"]},
    )
    return _round_trip(lambda text: encoding.encode(text, allowed_special="all"), encoding.decode)


def streamed(folder: Path) -> Answer:
    """A text's ids decoded one at a time, as vLLM does it."""
    from tokenizers import Tokenizer
    from tokenizers.decoders import DecodeStream

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def stream(text: str) -> str:
        decoder = DecodeStream(skip_special_tokens=False)
        return "".join(decoder.step(tokenizer, at) or "" for at in tokenizer.encode(text).ids)

    return stream


def greedy(folder: Path) -> Answer:
    """The ids that the folder's model writes after a prompt."""
    from transformers import AutoTokenizer, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model: Any = LlamaForCausalLM.from_pretrained(folder)

    def generate(request: dict[str, Any]) -> Any:
        prompt = tokenizer(request["prompt"], return_tensors="pt")
        ids = model.generate(**prompt, max_new_tokens=request["tokens"], do_sample=False)
        return ids[0, prompt.input_ids.shape[1] :].tolist()

    return generate


def constrained(folder: Path) -> Answer:
    """What the folder's model samples, under a seed, while llguidance holds it to a JSON schema."""
    import llguidance.hf
    import llguidance.numpy
    import torch
    from transformers import AutoTokenizer, LlamaForCausalLM

    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    model: Any = LlamaForCausalLM.from_pretrained(folder)
    vocabulary = llguidance.hf.from_tokenizer(tokenizer)
    allowed = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)

    def generate(request: dict[str, Any]) -> Any:
        torch.manual_seed(request["seed"])
        grammar = llguidance.LLMatcher.grammar_from_json_schema(
            request["schema"], overrides={"whitespace_flexible": False}
        )
        matcher, ids = llguidance.LLMatcher(vocabulary, grammar), [tokenizer.bos_token_id]
        while not matcher.is_stopped():
            logits = model(torch.tensor([ids])).logits[:, -1].detach()
            llguidance.numpy.fill_next_token_bitmask(matcher, allowed)
            llguidance.numpy.apply_token_bitmask_inplace(logits.numpy(), allowed)
            ids.append(int(logits.softmax(-1).multinomial(1)))
            matcher.consume_token(ids[-1])
        return tokenizer.decode(ids, skip_special_tokens=True)

    return generate


if __name__ == "__main__":
    sys.modules["morphpiece"] = None  # type: ignore[assignment]
    answer = globals()[sys.argv[1]](Path(sys.argv[2]))
    json.dump(list(map(answer, json.load(sys.stdin))), sys.stdout)
