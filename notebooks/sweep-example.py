# %% [markdown]
# # A sweep
#
# **How do results move with the parameters?** This page runs [one map](first-map.ipynb) over
# {glue:text}`n_sets` parameter sets, each through papermill, as `odorspace sweep` does. Stress ranges
# from {glue:text}`least_stress:.3f` to {glue:text}`most_stress:.3f`, while the radial correlation stays
# between {glue:text}`lowest:z.2f` and {glue:text}`highest:z.2f`.

# %% tags=["parameters"]
dataset = "sagar"  # The profiles to map. The grid's scales suit these two. {sagar, gslf}

# %%
import tempfile
from dataclasses import replace
from pathlib import Path

from odorspace.publishing import sweep
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.sources import NOTEBOOKS

chapter = Chapter("sweep-example", globals())

# %% [markdown]
# The sweep is this file, which the [guide](../book/guide/sweep.md) explains.

# %%
file = NOTEBOOKS / "parameters" / "sweep-curvature.yml"
chapter.say(f"```yaml\n{file.read_text()}```")

# %%
plan = sweep.load(file)
plan = replace(plan, sets=[values | {"dataset": dataset} for values in plan.sets])
with tempfile.TemporaryDirectory() as folder:
    table = sweep.run(plan, Path(folder))
sweep.present(chapter, plan, table, tolerance=0.005)
chapter.glue(n_sets=len(table), most_stress=table["stress"].max())
chapter.glue(least_stress=table["stress"].min(), tolerance=0.001)
chapter.glue(lowest=table["radial_r"].min(), highest=table["radial_r"].max(), tolerance=0.005)

# %%
chapter.finish()
