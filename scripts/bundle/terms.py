"""Learn the stemmer of a bundled tokenizer from its recipe: python -m bundle.terms BUILD..."""

import sys
from pathlib import Path

from morphpiece import Tokenizer
from morphpiece.io.progress import without_collecting
from morphpiece.recipes.recipe import read_recipe
from morphpiece.recipes.stages import stemmer_for
from morphpiece.recipes.workspace import Workspace

ROOT = Path(__file__).parents[2]

if __name__ == "__main__":
    for build in sys.argv[1:]:
        folder = ROOT / "morphtables" / build[:3]
        workspace = Workspace(read_recipe(folder), ROOT / "build" / build[:3] / ".cache")
        with without_collecting():
            stemmer = stemmer_for(workspace, Tokenizer.load(folder / f"{build}.morphpiece"))
        (folder / f"{build}.terms").write_bytes(stemmer.pack())
