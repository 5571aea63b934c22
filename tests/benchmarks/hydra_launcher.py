"""The peer of a sweep: one tiny search a job, through Hydra's own Ray launcher."""

import hydra

from experiments.execution.ray_setup import local_ray


@hydra.main(version_base="1.3", config_path=None)
def job(config):
    from search import Agent, make_game

    return Agent(depth=2).search(make_game("uniform", seed=config.seed)).nodes


if __name__ == "__main__":
    # The launcher would start a Ray with its defaults, which reach outside this machine. It uses
    # one that is running, so it gets plylab's, on loopback.
    with local_ray(workers=2):
        job()
