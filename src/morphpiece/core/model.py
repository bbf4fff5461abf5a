"""Everything that decides a tokenizer's ids, and its place in a file."""

from dataclasses import dataclass

from morphpiece.core.casing import Casing
from morphpiece.core.fst import Transducer
from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.core.normalize import STEPS
from morphpiece.core.pretokenize import Scanner
from morphpiece.core.routing import Morphology
from morphpiece.core.table import TableLookup
from morphpiece.core.vocabulary import Kind, Vocabulary
from morphpiece.io.arrays import Arrays, Numbers, Ragged, numbers, require, require_below
from morphpiece.io.container import Contents
from morphpiece.io.forks import cached_property


@dataclass(frozen=True)
class Model:
    languages: tuple[str, ...]
    inner_characters: str
    normalize: tuple[str, ...]
    scanner: Scanner
    morphology: Morphology
    vocabulary: Vocabulary
    clitic_texts: Ragged
    """Suffixes with the mark that sets them off: `'s`, `'lardan`, `:ssa`."""
    clitic_ids: Ragged
    elisions: Numbers
    """The ids of words that lean on the next one: `l'`, `dell’`."""
    recases: bool = False
    """Whether a word that is not split may take a case marker too."""
    samples: tuple[tuple[str, list[int]], ...] = ()
    """Texts and the ids that they had in training, which an engine must give before it is used."""

    @classmethod
    def from_contents(cls, contents: Contents) -> "Model":
        settings, arrays = contents
        lookup = TableLookup.from_arrays(arrays, settings["sources"])
        smalls, capitals = (Ragged.from_arrays(arrays, name) for name in ("smalls", "capitals"))
        transducers = (
            Transducer.from_contents(Contents(search, _within(arrays, at)), lookup.morphemes)
            for at, search in enumerate(settings["searches"])
        )
        require(set(settings["normalize"]) <= set(STEPS), "normalisation")
        model = cls(
            tuple(map(str, settings["languages"])),
            str(settings["inner_characters"]),
            tuple(settings["normalize"]),
            Scanner.from_arrays(arrays, settings["digits"]),
            Morphology(
                lookup,
                tuple(Casing(*pair) for pair in zip(smalls, capitals, strict=True)),
                tuple(transducers),
                tuple(arrays["transducer_casings"]),
                any(arrays.get("plain_joins", ())),
            ),
            Vocabulary.from_arrays(arrays, settings["fallback"]),
            Ragged.from_arrays(arrays, "clitic_texts"),
            Ragged.from_arrays(arrays, "clitic_ids"),
            arrays.get("elisions", numbers(())),
            any(arrays.get("recases", ())),
            tuple((str(text), list(ids)) for text, ids in settings.get("samples", ())),
        )
        require(model.rules == settings.get("rules", []), "list of rules")
        return model

    def to_contents(self) -> Contents:
        morphology = self.morphology
        settings = {
            "languages": self.languages,
            "inner_characters": self.inner_characters,
            "normalize": self.normalize,
            "digits": self.scanner.digits,
            "fallback": self.vocabulary.fallback,
            "sources": morphology.lookup.source_names,
            "searches": [each.to_contents().settings for each in morphology.transducers],
            "rules": self.rules,
            "samples": self.samples,
        }
        arrays = self.to_arrays()
        if not morphology.plain_joins:
            del arrays["plain_joins"]
        return Contents(settings, arrays)

    def to_arrays(self) -> Arrays:
        morphology = self.morphology
        arrays = {
            **self.scanner.to_arrays(),
            **Ragged.of(casing.smalls for casing in morphology.casings).to_arrays("smalls"),
            **Ragged.of(casing.capitals for casing in morphology.casings).to_arrays("capitals"),
            **self.vocabulary.to_arrays(),
            **self.clitic_texts.to_arrays("clitic_texts"),
            **self.clitic_ids.to_arrays("clitic_ids"),
            "elisions": self.elisions,
            "recases": numbers([self.recases]),
            "plain_joins": numbers([morphology.plain_joins]),
            **morphology.lookup.to_arrays(),
            "transducer_casings": numbers(morphology.transducer_casings),
        }
        for at, transducer in enumerate(morphology.transducers):
            own = transducer.to_contents().arrays
            arrays |= {f"fst{at}.{name}": values for name, values in own.items()}
        return arrays

    @property
    def rules(self) -> list[str]:
        """The rules beyond format 1's that come into play. Each is driven by data alone."""
        used = {
            "capitals": self.recases,
            "clusters": self.scanner.has_clusters,
            "elisions": self.elisions,
            "joins": self.morphology.plain_joins,
            "ties": self.vocabulary.tied,
        }
        return [rule for rule, data in used.items() if data]

    @cached_property
    def clitics(self) -> dict[str, list[int]]:
        """The ids of all that leans on a word, from either side."""
        suffixes = dict(zip(self.clitic_texts.texts, map(list, self.clitic_ids), strict=True))
        return suffixes | {self.vocabulary.texts.texts[at]: [at] for at in self.elisions}

    def check(self) -> None:
        """Check every index. The kernel does the same as it loads, and far faster."""
        morphology = self.morphology
        self.scanner.check()
        self.vocabulary.check(len(morphology.casings))
        self.clitic_texts.check_texts("clitics")
        self.clitic_ids.check(len(self.vocabulary), "clitics")
        require_below(self.clitic_ids.lengths, 2 * MAX_MORPHEMES, len(self.clitic_texts), "clitics")
        require(0 not in self.clitic_ids.lengths, "clitics")
        require(all(self.vocabulary.kinds[at] == Kind.STEM for at in self.elisions), "elisions")
        morphology.lookup.check()
        for casing in morphology.casings:
            casing.check()
        for transducer in morphology.transducers:
            transducer.check()
        casings = numbers(morphology.transducer_casings)
        require_below(casings, len(morphology.casings), len(morphology.transducers), "casings")


def _within(arrays: Arrays, transducer: int) -> Arrays:
    prefix = f"fst{transducer}."
    return {name[len(prefix) :]: arrays[name] for name in arrays if name.startswith(prefix)}
