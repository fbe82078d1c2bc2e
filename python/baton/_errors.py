"""What can go wrong."""

CANCELLED = -23001
"""The command_execution_status of a cancelled event."""

KERNEL_FAULT = -23004
"""That of a kernel which checked mode has stopped."""


class Error(RuntimeError):
    """The runtime refused a call. Also the base of this package's other errors."""


class UnsupportedPlatform(Error):
    """The call needs cl_ext_sched, as cancelling a command does, and the platform lacks it."""


class CommandFailed(Error):
    """An awaited event ended with the negative `status`."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"the command failed with status {self.status}"


class Cancelled(CommandFailed):
    """An awaited event was cancelled by something other than the task that awaited it."""

    def __str__(self) -> str:
        return "the command was cancelled"


class KernelFault(CommandFailed):
    """Checked mode stopped an awaited kernel. `text` says at which line, and why."""

    def __init__(self, text: str) -> None:
        super().__init__(KERNEL_FAULT)
        self.args = (text,)
        self.text = text

    def __str__(self) -> str:
        return self.text
