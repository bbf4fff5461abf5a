from morphpiece.table.grammar.ranking import Lemma as Lemma
from morphpiece.table.grammar.ranking import LemmaIndex as LemmaIndex
