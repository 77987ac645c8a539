"""Found by a spawned child of a process that called `install`, which then takes this module's place."""

from refscore.integrations.coco.imports import install

install()
