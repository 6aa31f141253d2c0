"""Where in its repository a manifest reads, coarsely enough that a new screenshot or locale changes nothing."""

from storeplan.manifest.load import Manifest


def places_read(manifest: Manifest) -> list[str]:
    """Files and folders, relative to the repository. Call it once the providers have declared their wants."""
    root, folder = manifest.files.root, manifest.files.folder
    places = set()
    for path in (each for each in (manifest.path, *manifest.files.used) if root in each.parents):
        if folder != root and path.is_relative_to(folder):
            places.add(folder.relative_to(root).as_posix())
        else:
            places.add(path.relative_to(root).parts[0])
    return sorted(places)
