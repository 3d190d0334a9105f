"""What an entry point gives the daemon. Nothing here can be set from a file or over the bus."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from shadeface.camera import Camera
from shadeface.configuration import Configuration
from shadeface.pace import PACE, Pace
from shadeface.policy import accounts
from shadeface.policy.attempts import Attempts
from shadeface.policy.callers import Authority
from shadeface.policy.keyboards import Keyboards
from shadeface.policy.seat import Seat
from shadeface.service.backlight import Backlight
from shadeface.service.console import Console
from shadeface.service.equipment import Setup, setups_to_enrol, setups_to_verify
from shadeface.service.supervisor import Supervisor
from shadeface.store.looks import Account, Store, StoredLook


@dataclass(frozen=True)
class Parts:
    store: Store
    attempts: Attempts
    seat: Seat
    authority: Authority
    find_cameras: Callable[[Configuration], Awaitable[Sequence[Camera]]]  # the preferred first
    supervisor: Supervisor
    appearance_required: bool
    read_configuration: Callable[[], Configuration] = Configuration
    is_open: Callable[[str], bool] = accounts.is_open
    console: Console | None = None
    backlight: Backlight | None = None
    keyboards: Keyboards | None = None
    trial_service: str | None = None  # a PAM service that guards nothing, such as the demo's

    def configure(self) -> Configuration:
        """Reads the configuration afresh, and sets the pace of the current request by it."""
        configuration = self.read_configuration()
        PACE.set(Pace(configuration.patience, configuration.stretch))
        return configuration

    async def setups(
        self,
        account: Account,
        looks: Sequence[StoredLook],
        configuration: Configuration,
        wanted: str = "",
    ) -> list[Setup]:
        """To verify `looks`; or, when there are none, to enrol with the camera `wanted`."""
        cameras = await self.find_cameras(configuration)
        infrared_only = account.name in configuration.infrared_only_users
        if looks:
            return setups_to_verify(cameras, looks, infrared_only=infrared_only)
        return setups_to_enrol(cameras, wanted, infrared_only=infrared_only)
