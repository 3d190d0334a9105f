"""Runs in the guest: streams from a camera as the daemon does, printing a line for each frame."""

import argparse
import asyncio
import json
import time
from pathlib import Path

from shadeface.camera import CameraError, discovery, webcam
from shadeface.configuration import read_configuration

STATE = Path("/var/lib/shadeface/cameras")


async def film(args):
    cameras = await discovery.Cameras(STATE).find(read_configuration())
    (camera,) = (camera for camera in cameras if camera.identity == args.identity)
    async with camera.stream(patient=True) as frames:
        if args.level:
            await camera.expose(args.level)
        while args.frames:
            frame = await anext(frames)
            seen = frame._replace(data=frame.data[0], time=time.monotonic() - frame.time)
            print(json.dumps(seen._asdict()), flush=True)
            args.frames -= 1


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("identity")
    parser.add_argument("--frames", type=int, default=-1)
    parser.add_argument("--level", type=float, help="expose for a face seen at this level")
    parser.add_argument("--patience", type=float, default=60, help="a guest can be very slow")
    args = parser.parse_args()
    webcam.STALL_SECONDS = args.patience
    webcam.CLOSE_SECONDS = discovery.SURVEY_SECONDS = 60
    try:
        asyncio.run(film(args))
    except CameraError as error:
        print(json.dumps({"obstacle": error.obstacle, "cause": error.cause}))


if __name__ == "__main__":
    main()
