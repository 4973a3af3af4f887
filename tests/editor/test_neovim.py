"""The lines that docs/editors.md gives for Neovim work in Neovim."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_documented_setup(racewalk, tmp_path):
    setup = (ROOT / "docs/editors.md").read_text().split("```lua\n")[1].split("```")[0]
    (tmp_path / "init.lua").write_text(setup)
    model = tmp_path / "my tickets.pml"
    model.write_bytes((ROOT / "examples/tickets.pml").read_bytes().replace(b"\n", b"\r\n"))
    homes = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ["CACHE", "CONFIG", "DATA", "STATE"]}
    path = f"{Path(racewalk).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, **homes, "PATH": path, "RACEWALK_SERVER": "local"}
    script = Path(__file__).with_name("neovim.lua")
    command = ["nvim", "--headless", "-u", tmp_path / "init.lua", "-l", script, model]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert seen["violation"] == "assert(tickets <= 1)"
    assert seen["first_step"].startswith("step 1, kiosk")
    assert (seen["error"], seen["definition"]) == ("sold", "byte seats = 1;")
