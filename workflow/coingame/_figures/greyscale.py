"""Turn a finished figure grey, keeping how light each colour is."""

from typing import Any

import numpy as np
from matplotlib.collections import Collection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

_COLOURED = {
    Line2D: ["color", "markerfacecolor", "markeredgecolor"],
    Patch: ["facecolor", "edgecolor"],
    Collection: ["facecolor", "edgecolor"],
    Text: ["color"],
}


def turn_grey(figure: Figure) -> None:
    artists: list[Any] = figure.findobj()
    for artist in artists:
        if isinstance(artist, AxesImage | Collection) and (data := artist.get_array()) is not None:
            if isinstance(artist, AxesImage) and data.ndim == 3:
                artist.set_data(_grey(artist.to_rgba(data)))
            else:
                artist.set_cmap(ListedColormap(_grey(artist.cmap(np.arange(artist.cmap.N)))))
    for artist in artists:
        for name in (
            n for kind, names in _COLOURED.items() if isinstance(artist, kind) for n in names
        ):
            colours = to_rgba_array(getattr(artist, f"get_{name}")())
            if np.ptp(colours[:, :3], axis=1).any():
                grey = _grey(colours)
                artist.set(**{name: grey if isinstance(artist, Collection) else tuple(grey[0])})


def _grey(colours: Any) -> Any:
    grey = np.array(colours)
    grey[..., :3] = np.clip(grey[..., :3] @ [0.3, 0.59, 0.11], 0, 1)[..., None]
    return grey
