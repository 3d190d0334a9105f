"""Speaks the worker's protocol without looking at a frame.

It gives the evidence in its argument 0.1 s into a scan, and makes templates of the frame times.
A second argument holds its other answers, under the keys meter, score, learn and glows; and
under meters, places, poses, verdicts and scores, lists of answers to use up before the usual ones.
"""

import json
import socket
import sys
from contextlib import suppress

from shadeface.bus.guidance import PREVIEW_BYTES
from shadeface.worker.wire import Channel, Packet, unpack_frame

IN_PLACE = {"right": 0, "down": 0, "eye_span": 0.15}


def serve(channel, usual_evidence, answers=()):
    answers, job, poses, evidence = dict(answers), None, [], usual_evidence

    def next_of(key, usual):
        return answers[key].pop(0) if answers.get(key) else usual

    while True:
        packet, reply = channel.receive(), Packet({})
        job = packet.header.get("job", job)
        if job == "score-infrared":
            reply = Packet(
                {} if packet.header else {"score": next_of("scores", answers.get("score"))}
            )
        elif job == "learn-infrared":
            reply = Packet(answers.get("learn", {}), b"infrared")
        elif job == "glow" and not packet.header:
            reply = Packet(answers["glows"].pop(0))
        elif "meter" in packet.header:
            reply = Packet(next_of("meters", answers.get("meter", {})))
        elif job == "load":
            pass
        elif job == "view":
            reply = Packet({"place": next_of("places", IN_PLACE)}, bytes(PREVIEW_BYTES))
        elif job == "pose" and not packet.header:
            reply = Packet(next_of("poses", {}))
            poses = poses[:-1] if reply.header else poses
        elif job == "verify" and not packet.header:
            reply = Packet({}, b"picture")
        elif job == "combine":
            refusal = {"refused": "flat"} if evidence == "flat" else {}
            reply = Packet(refusal, json.dumps(poses).encode())
        elif "job" in packet.header:
            poses = [] if packet.header.get("first", True) else poses
            poses.append([])
            evidence = next_of("verdicts", usual_evidence) if job == "verify" else usual_evidence
        elif "frame" in packet.header:
            poses[-1].append(unpack_frame(packet).time)
            if poses[-1][-1] > 0.1:
                if evidence == "crash":
                    return
                reply = Packet({"evidence": evidence})
        channel.send(reply)


with suppress(EOFError, ConnectionError):
    serve(Channel(socket.socket(fileno=0).makefile("rwb")), *map(json.loads, sys.argv[1:]))
