"""What a user would write around gigatoken: plain_job.py TOKENIZER CORPUS.jsonl OUTPUT."""

import json
import sys
from itertools import islice
from pathlib import Path

import awkward
import gigatoken
import numpy as np

_END_OF_TEXT = 50256

tokenizer = gigatoken.Tokenizer(sys.argv[1])
with Path(sys.argv[2]).open(encoding="utf-8") as lines, Path(sys.argv[3]).open("wb") as output:
    while texts := [json.loads(line)["text"] for line in islice(lines, 2000)]:
        rows = tokenizer.encode_batch(texts)
        ids = np.asarray(awkward.flatten(rows)).astype(np.uint16)
        np.insert(ids, np.cumsum(np.asarray(awkward.num(rows))), _END_OF_TEXT).tofile(output)
