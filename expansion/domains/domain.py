"""What a domain is, and the thesis's two definitions of motion."""

from dataclasses import dataclass

STRATEGIES = ("any", "predominant", "context")


@dataclass(frozen=True)
class Domain:
    """A domain is some WordNet synsets and the senses of some frames' verbs, with all below."""

    synsets: tuple[str, ...] = ()  # "travel.v.01", or a verb, which stands for its first sense
    frames: tuple[str, ...] = ()


# Table 4.4 in FrameNet 1.7's names: Adorning is Distributed_position, and Import_export is three.
_MOTION_FRAMES = """
    Arriving Cause_fluidic_motion Cause_motion Cotheme Departing Distributed_position Emanating
    Emitting Emptying Event Exporting Filling Fluidic_motion Giving Import_export_scenario Importing
    Light_movement Mass_motion Motion Motion_directional Motion_noise Operate_vehicle Path_shape
    Placing Posture Precipitation Quitting Receiving Removing Residence Ride_vehicle Self_motion
    Sending Smuggling Taking Travel
"""

PRESETS: dict[str, Domain] = {
    "motion": Domain(frames=tuple(_MOTION_FRAMES.split())),
    "motion-wordnet": Domain(synsets=("travel.v.01", "be.v.03")),
}
