"""Grammars, which split forms and derive lemmas. `splitting.py` runs these in order:

definition, reading          what a grammar.toml says
endings, alignment, learner  a grammar that is learned, where none is given
paradigms                    the affixes that make a form of a lemma
lexicon, ranking             each listed word's lemma
analogy, homographs          what frequencies add to that, and correct
parents, evidence, compounds what a lemma is made of
"""
