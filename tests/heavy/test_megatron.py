import pytest
from megatron.core.datasets.indexed_dataset import IndexedDataset

from conftest import DATA
from morphpiece import read_corpus
from morphpiece.preprocess import preprocess


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_megatron_reads_each_document_back(small, tmp_path, dtype):
    preprocess(DATA / "english.txt", small, tmp_path, dtype=dtype, shard_tokens=120)
    shards = [IndexedDataset(str(path.with_suffix(""))) for path in sorted(tmp_path.glob("*.idx"))]
    documents = [shard[at].tolist() for shard in shards for at in range(len(shard))]
    assert documents == [[*small.encode(text), 0] for text in read_corpus(DATA / "english.txt")]
    assert shards[1].document_indices.tolist() == list(range(len(shards[1]) + 1))
    assert shards[0][0].dtype == dtype
