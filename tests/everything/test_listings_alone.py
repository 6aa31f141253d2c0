"""A manifest pays only for what it declares."""

import json
import os
import re
import subprocess
import sys

from convergence.scenario_listings import listing
from everything.example import shape

_SCRIPT = """
import atexit, json, sys, storeplan_cli.main
atexit.register(lambda: print(json.dumps(list(sys.modules))))
storeplan_cli.main.main()
"""
_LISTINGS_REQUEST = re.compile(
    r"PUT \(signed URL\)|POST /token|\w+ (/upload)?/APP/edits(/\*(:commit|/details|/listings.*)?)?"
    r"|\w+ /v1(/(\*|relationships|apps|ageRatingDeclarations?|appInfo(Localization)?s|appStoreVersion(Localization)?s"
    r"|appStoreReviewDetails?|app(Screenshot|Preview)(Set)?s))+"
)
_OTHER_MODULE = re.compile(
    r"storeplan_providers\.(apple\.(products|release|testflight|signing|marketing|settings|replies|plain\.)"
    r"|play\.(products|release|replies)|(ads|revenuecat)\.(?!provider)|model\.(selling|reply_)|actions)"
    r"|storeplan\.workflows\.raw|playwright"
)


def test_listings_send_no_request_for_another_kind_and_import_none(world):
    listing(world, 1)
    command = [sys.executable, "-c", _SCRIPT, "apply", "--yes", "--allow", "overwrite"]
    done = subprocess.run(command, cwd=world.folder, env=os.environ | world.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    modules = json.loads(done.stdout.splitlines()[-1])
    assert {"storeplan_providers.apple.media", "storeplan_providers.play.images"} <= set(modules)
    assert list(filter(_OTHER_MODULE.match, modules)) == []
    sent = set(map(shape, world.store.requests()))
    assert {"POST /v1/appScreenshots", "POST /APP/edits/*:commit"} <= sent
    assert [each for each in sent if not _LISTINGS_REQUEST.fullmatch(each)] == []
