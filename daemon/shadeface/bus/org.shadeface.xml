<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<node>
  <!--
    The daemon: name org.shadeface.Daemon1, object /org/shadeface/Daemon1, on the system bus.

    The caller's identity comes from the bus. Root may name any user; anyone else only
    themselves, and needs the polkit action org.shadeface.change-looks to enrol or remove.
    A caller that leaves the bus cancels its scan. docs/security.md has the rules in full.

    Errors carry one line for the user:
      org.freedesktop.DBus.Error.AccessDenied    the caller may not ask this
      org.freedesktop.DBus.Error.LimitsExceeded  the calling user has too many calls open
      org.shadeface.Error.Failed                 anything else
  -->
  <interface name="org.shadeface.Daemon1">
    <!--
      Scan the face at the screen, and compare it with the user's looks.
      service, remote_host: PAM_SERVICE and PAM_RHOST, or empty. Only listed services are served,
        and never a remote host.
      outcome, with its reasons:
        accepted     match
        refused      stranger, flat, wrong-light, no-face, too-bright, too-far, hold-still,
                     screen-hidden, ended-early
        unavailable  not-enrolled, remote, not-at-seat, not-served, account-shut, password-needed,
                     paused, no-keyboard, no-gesture, two-requests, cancelled, no-agent, busy,
                     fault, no-camera, other-camera, virtual-camera, needs-libcamera, camera-busy,
                     camera-unplugged, camera-stalled, camera-covered, camera-fault, lid-shut,
                     just-locked, resting
      message: a sentence to show to the user, or empty.
    -->
    <method name="Verify">
      <arg name="user" type="s" direction="in"/>
      <arg name="service" type="s" direction="in"/>
      <arg name="remote_host" type="s" direction="in"/>
      <arg name="outcome" type="s" direction="out"/>
      <arg name="reason" type="s" direction="out"/>
      <arg name="message" type="s" direction="out"/>
    </method>

    <!--
      Sent to the caller of Verify or Test alone. It is never a verdict.
      stage: waking (the request is admitted), gesture (two taps of Ctrl are awaited), or tapped.
      message: a sentence to show to the user, or empty.
      seconds: the longest that this stage can last.
    -->
    <signal name="Progress">
      <arg name="stage" type="s" direction="out"/>
      <arg name="message" type="s" direction="out"/>
      <arg name="seconds" type="u" direction="out"/>
    </signal>

    <!--
      The user has authenticated to this service, so their count of misses is cleared. Ignored
      unless the service is served, and the caller is root or a screen locker at the seat.
    -->
    <method name="Succeeded">
      <arg name="user" type="s" direction="in"/>
      <arg name="service" type="s" direction="in"/>
      <arg name="remote_host" type="s" direction="in"/>
    </method>

    <!--
      Verify, for a verdict that opens nothing: no gesture is needed, and no use need be on. It
      counts towards the pause, and obeys it.
      picture: whether to make one. Only root and the active seat's user may ask.
      checks: whether each that was made passed: response, relief, shade, appearance, infrared.
      figures: any of level, strength, eye_span and speed; and, for root alone, every score.
    -->
    <method name="Test">
      <arg name="user" type="s" direction="in"/>
      <arg name="picture" type="b" direction="in"/>
      <arg name="outcome" type="s" direction="out"/>
      <arg name="reason" type="s" direction="out"/>
      <arg name="message" type="s" direction="out"/>
      <arg name="checks" type="a{sb}" direction="out"/>
      <arg name="figures" type="a{sd}" direction="out"/>
    </method>

    <!--
      Sent to the caller of Test alone, before the reply. The pieces, in order, are a PNG of the
      camera's view and the relief.
    -->
    <signal name="Picture">
      <arg name="piece" type="ay" direction="out"/>
    </signal>

    <!-- Clear the user's count of misses. It takes the same right as enrolling. -->
    <method name="Resume">
      <arg name="user" type="s" direction="in"/>
    </method>

    <!--
      Scan 1 to 5 poses and keep them as a look, replacing any of the same name. Nothing changes
      unless every pose is good and the look then passes a scan. The caller must first warn the
      user that the screen will flash.
      look: 1 to 40 printable characters. A user has at most 5 looks.
      camera: its identity, or empty for the first that works.
      remark: why an infrared camera beside it was left out of the look, or empty.
    -->
    <method name="Enroll">
      <arg name="user" type="s" direction="in"/>
      <arg name="look" type="s" direction="in"/>
      <arg name="poses" type="u" direction="in"/>
      <arg name="camera" type="s" direction="in"/>
      <arg name="remark" type="s" direction="out"/>
    </method>

    <!--
      Sent to the caller of Enroll alone, whenever it changes.
      step: from 1 to steps. Each is a pose, but the last is the check.
      prompt: a sentence to show to the user.
    -->
    <signal name="Guidance">
      <arg name="step" type="u" direction="out"/>
      <arg name="steps" type="u" direction="out"/>
      <arg name="prompt" type="s" direction="out"/>
    </signal>

    <!--
      Sent to the caller of Enroll alone, about ten times a second while it waits for a pose.
      pixels: 60 rows of 80 RGB pixels, mirrored.
      well_placed: whether a face is in the centre, at a good distance.
    -->
    <signal name="Preview">
      <arg name="pixels" type="ay" direction="out"/>
      <arg name="well_placed" type="b" direction="out"/>
    </signal>

    <!--
      Each look's name, its colour camera, when it was enrolled (seconds since 1970), and its
      infrared camera. Either camera may be empty.
    -->
    <method name="List">
      <arg name="user" type="s" direction="in"/>
      <arg name="looks" type="a(ssxs)" direction="out"/>
    </method>

    <method name="Remove">
      <arg name="user" type="s" direction="in"/>
      <arg name="look" type="s" direction="in"/>
    </method>

    <!-- Works on a damaged enrolment too. -->
    <method name="RemoveAll">
      <arg name="user" type="s" direction="in"/>
    </method>

    <!--
      camera: the identity of the one that a scan would try first, or empty when none is usable.
      agent: whether the active seat's screen can be painted.
      last_reason: that of the user's last Verify or Test since the daemon started, or empty.
      paused: whether too many scans have failed since the user last got in.
      keyboard: whether there is one on which the gesture would count.
    -->
    <method name="Status">
      <arg name="user" type="s" direction="in"/>
      <arg name="camera" type="s" direction="out"/>
      <arg name="agent" type="b" direction="out"/>
      <arg name="looks" type="u" direction="out"/>
      <arg name="last_reason" type="s" direction="out"/>
      <arg name="paused" type="b" direction="out"/>
      <arg name="keyboard" type="b" direction="out"/>
    </method>

    <!--
      Offer the caller's org.shadeface.Agent1 until it leaves the bus. Anyone may register;
      challenges go only to the newest agent of the active seat's user.
    -->
    <method name="RegisterAgent"/>
  </interface>

  <!--
    An overlay agent: object /org/shadeface/Agent1, on the connection that registered.
    It obeys only the owner of org.shadeface.Daemon1.
  -->
  <interface name="org.shadeface.Agent1">
    <!--
      The connectors' names, such as eDP-1.
      locked: whether a screen locker is asking. If it would hide the overlay, there are none.
    -->
    <method name="Screens">
      <arg name="locked" type="b" direction="in"/>
      <arg name="names" type="as" direction="out"/>
    </method>

    <!--
      Begin painting, unless that would break the flash limits. The overlay goes at the
      challenge's end, at Hide, or when the daemon leaves the bus.
      challenge: JSON, as `shadeface challenge` prints it.
      screen, locked: as in Screens.
      zero: when the first step was requested of the display, in seconds of CLOCK_MONOTONIC.
    -->
    <method name="Show">
      <arg name="challenge" type="s" direction="in"/>
      <arg name="screen" type="s" direction="in"/>
      <arg name="locked" type="b" direction="in"/>
      <arg name="zero" type="d" direction="out"/>
    </method>

    <method name="Hide"/>
  </interface>
</node>
