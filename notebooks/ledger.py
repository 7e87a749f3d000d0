# %% [markdown]
# # The ledger
#
# **Which claims reproduce, and which survive a control?** Of the papers' {glue:text}`n_numbers`
# published values, we mark {glue:text}`numbers_reproduced` as reproduced, {glue:text}`numbers_close` as close
# and {glue:text}`numbers_missed` as not reproduced. Of {glue:text}`n_statements` qualitative claims,
# {glue:text}`statements_reproduced` are reproduced.

# %% tags=["parameters"]
misses_only = False  # List only the claims that are not marked as reproduced.

# %%
from odorspace.figures.overview import agreement_figure
from odorspace.publishing import ledger
from odorspace.publishing.chapter import Chapter

chapter = Chapter("ledger", globals())

# %% [markdown]
# ## The rules
#
# Code derives every verdict, from values that the chapters compute with the papers' own algorithms.
#
# | Kind of claim | Reproduced | Close |
# |:--|:--|:--|
# | A correlation or R², published with an SD | within 0.05, or two published SDs if that is more | within twice that |
# | A count, rank or angle | within 10% | within 25% |
# | A qualitative claim | our measure meets the rule beside it | |
#
# For qualitative claims, the wording and the measure are ours, and so is the threshold wherever the
# paper gives none. *Not reproduced* means that we did not get the result from the public data and
# the method as described. It does not mean that the authors did not get it.
#
# A **control** asks a harder question than the paper did. Against surrogates, a claim *fails* if they
# do as well (p > 0.05), is *mostly built in* if it beats them but they give at least half of the
# effect, and otherwise *survives*. A prefix names any other control: the gain from *curvature*, a
# label *held out* of the fit, or a replication *in Keller*. An empty cell means that none was run.

# %%
claims = ledger.table()
is_number = claims["measure"].isna()
counts = claims.groupby([is_number, "verdict"]).size()
chapter.glue(n_numbers=is_number.sum(), n_statements=(~is_number).sum())
for name, verdict in zip(("reproduced", "close", "missed"), ledger.VERDICTS, strict=True):
    chapter.glue(**{f"numbers_{name}": counts.get((True, verdict), 0)})
chapter.glue(statements_reproduced=counts.get((False, "reproduced"), 0))

correlations = claims[claims["published_sd"].notna()]
chapter.glue(
    n_disk=len(correlations), disk_reproduced=(correlations["verdict"] == "reproduced").sum()
)
chapter.figure(
    agreement_figure(correlations),
    "ledger",
    "Every correlation and R² of the disk paper against ours. Bars are one SD across seeds.",
    alt="A scatter plot of recomputed against published values, with the diagonal.",
)
stored = claims.loc[claims["run"] == "stored", "chapter"].nunique()
if stored:
    chapter.say(
        f"**The values of {stored} chapters come from stored outputs, since this build lacked their data.**"
    )

# %% [markdown]
# ## The claims
#
# Each verdict links to its chapter. The whole ledger is also the file `claims.csv`, beside the built book.

# %%
listed = claims[claims["verdict"] != "reproduced"] if misses_only else claims
for paper, authors in {"castro2013": "Castro et al.", "medbouhi2026": "Medbouhi et al."}.items():
    for numeric, kind in {False: "qualitative claims", True: "published values"}.items():
        part = listed[(listed["paper"] == paper) & (is_number[listed.index] == numeric)]
        if len(part):
            chapter.say(f"### {authors}: {kind}")
            name = f"ledger-{paper}-{kind.split()[1]}"
            chapter.table(part, name, f"The {kind} of {authors}", shown=ledger.for_reading(part))

# %%
chapter.finish()
