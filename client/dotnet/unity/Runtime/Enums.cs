// Generated from tickwright.h by client/dotnet/generate.mjs. Edit client/ffi/src instead.

#pragma warning disable CS1591 // The header has no comment where the name is enough.

namespace Tickwright
{
    /// <summary>A part of a cast.</summary>
    public enum Phase
    {
        /// <summary>From the press to the release.</summary>
        WindUp = 0,
        /// <summary>The instant at which it is paid for and takes effect.</summary>
        Release = 1,
        /// <summary>It is kept up, and takes effect again and again.</summary>
        Channel = 2,
        /// <summary>It is over, but the caster is still busy.</summary>
        Recovery = 3,
        /// <summary>It was cancelled, interrupted or refused part of the way through.</summary>
        Stopped = 4,
    }

    /// <summary>Why a cast did not happen. <c>ToText</c> puts it in words.</summary>
    public enum Refusal
    {
        NotKnown = 0,
        Dead = 1,
        Disabled = 2,
        Rooted = 3,
        Busy = 4,
        Cooldown = 5,
        Mana = 6,
        NoTarget = 7,
        WrongTeam = 8,
        OutOfRange = 9,
        NoLineOfSight = 10,
        Locked = 11,
        Condition = 12,
        Resource = 13,
    }

    /// <summary>The <c>do</c> column of the <c>effects</c> table.</summary>
    public enum EffectKind
    {
        Damage = 0,
        Heal = 1,
        Buff = 2,
        Dispel = 3,
        Interrupt = 4,
        Projectile = 5,
        Charge = 6,
        Dash = 7,
        Blink = 8,
        Knockback = 9,
        Pull = 10,
        Wall = 11,
        Summon = 12,
        Possess = 13,
        Mount = 14,
        /// <summary>A <c>do</c> that the game has added.</summary>
        Custom = 15,
        Mana = 16,
        DrainMana = 17,
        Cooldown = 18,
        Threat = 19,
        Taunt = 20,
        Revive = 21,
        Teleport = 22,
        Kill = 23,
        Use = 24,
        Open = 25,
        Close = 26,
        Screen = 27,
        Consume = 28,
        Run = 29,
    }

    /// <summary>The shape of an effect.</summary>
    public enum Area
    {
        /// <summary>It has none.</summary>
        None = 0,
        /// <summary><c>ReachM</c> around its place.</summary>
        Circle = 1,
        /// <summary><c>ReachM</c> along its direction, and <c>OpeningRadians</c> wide in all.</summary>
        Cone = 2,
        /// <summary><c>ReachM</c> long, and <c>WidthM</c> wide.</summary>
        Line = 3,
    }

    /// <summary>Who hears what is said.</summary>
    public enum Channel
    {
        /// <summary>Those within 25 m.</summary>
        Nearby = 0,
        /// <summary>The speaker's party.</summary>
        Party = 1,
        /// <summary>Everyone.</summary>
        World = 2,
        /// <summary>One character.</summary>
        Whisper = 3,
        /// <summary>A group that the game has put the speaker in.</summary>
        Group = 4,
    }

    /// <summary>
    /// What an event tells, and so which member of its <c>GameEvent</c> is set. Paths are for <c>Subject.Text</c> with
    /// <c>Of.Event</c>.
    /// </summary>
    public enum EventKind
    {
        /// <summary><c>Unit</c> came into view. The player's own is the first.</summary>
        Entered = 0,
        /// <summary><c>Unit</c> went out of view, or out of the world.</summary>
        Left = 1,
        /// <summary>
        /// The player is in another space, or on a changed map. Every unit has left, and their ids mean nothing here.
        /// </summary>
        ChangedSpace = 2,
        /// <summary>
        /// The player's own unit is now <c>Unit</c>: they have taken control of it, or control their character again.
        /// </summary>
        TookOver = 3,
        /// <summary>
        /// The client fell too far behind, and missed some events. The state of units is still right.
        /// </summary>
        Resynchronised = 4,
        /// <summary><c>Unit</c> joined the world, or came back to life.</summary>
        Arrived = 5,
        /// <summary><c>Cast</c>: a unit's cast has entered a phase.</summary>
        Cast = 6,
        /// <summary><c>CastRefused</c>: the player's cast did not happen.</summary>
        CastRefused = 7,
        /// <summary><c>Effect</c>: a row of the <c>effects</c> table, to draw.</summary>
        Effect = 8,
        /// <summary><c>Hit</c>: damage or healing.</summary>
        Hit = 9,
        /// <summary><c>Impact</c>: an aimed projectile has ended early.</summary>
        Impact = 10,
        /// <summary><c>Death</c>: a unit has died.</summary>
        Died = 11,
        /// <summary><c>LevelUp</c>: a unit has reached a higher level.</summary>
        LevelledUp = 12,
        /// <summary>
        /// Something was said on <c>Channel</c>. The paths are "Chat.from", "Chat.text" and, for a group,
        /// "Chat.channel.group".
        /// </summary>
        Chat = 13,
        /// <summary>The character at the path "Invited" asks the player into their party.</summary>
        Invited = 14,
        /// <summary>The player's party has changed.</summary>
        Party = 15,
        /// <summary>A request was not granted, or a portal not taken. The path "Refused" says why.</summary>
        Refused = 16,
        /// <summary>The player has not been let in yet. The path "Waiting" says why.</summary>
        Waiting = 17,
        /// <summary>
        /// One of the game's own events. <c>Subject.Name</c> gives its type, with which its paths begin.
        /// </summary>
        Custom = 18,
    }

    /// <summary>What a correction is put down to.</summary>
    public enum Surprise
    {
        /// <summary>A body did not go on as it had been going, or was not there to be seen.</summary>
        Bodies = 0,
        /// <summary>A flight was refused, or did not start or end where it was expected to.</summary>
        Flight = 1,
        /// <summary>
        /// Something that was done to the unit started at its deadline, or a cast that slows it was refused.
        /// </summary>
        Effect = 2,
        /// <summary>The server gave up waiting for inputs.</summary>
        LostInputs = 3,
    }

    /// <summary>What carries the game's datagrams.</summary>
    public enum Transport
    {
        /// <summary>UDP, or WebSocket if that gets no answer.</summary>
        Any = 0,
        /// <summary>The better one: a lost packet holds up no other.</summary>
        Udp = 1,
        /// <summary>For browsers, and networks that block UDP.</summary>
        WebSocket = 2,
    }

    /// <summary>Whether a unit is on its feet.</summary>
    public enum Stance
    {
        /// <summary>On the ground.</summary>
        Standing = 0,
        /// <summary>Charging, dashing, knocked back or pulled.</summary>
        Flying = 1,
        /// <summary>Riding another unit, whose place it has.</summary>
        Carried = 2,
        /// <summary>Fallen.</summary>
        Dead = 3,
    }

    /// <summary>Why a call failed.</summary>
    public enum Failure
    {
        /// <summary>
        /// What was asked for is not there just now, such as a unit that is out of view. Expect it in ordinary play.
        /// </summary>
        Absent = -1,
        /// <summary>The client was never opened, or has left.</summary>
        BadHandle = -2,
        /// <summary>
        /// A pointer is null, text is not UTF-8, a number is out of range, or the game has nothing of that name.
        /// </summary>
        BadArgument = -3,
        /// <summary>The server refused the login or ended the session. The message is for the player.</summary>
        Refused = -4,
        /// <summary>The server could not be reached, or stopped answering.</summary>
        Unreachable = -5,
        /// <summary>A token, or something from the server, makes no sense.</summary>
        Unreadable = -6,
        /// <summary>The library has failed. All that can be done with that client is to leave.</summary>
        Internal = -7,
    }

    /// <summary>How far a client has got.</summary>
    public enum ConnectionState
    {
        /// <summary>The player is on the way into the world.</summary>
        Joining = 0,
        /// <summary>The player has a unit, and inputs move it.</summary>
        Playing = 1,
        /// <summary>It has lost touch with the server, and is getting back in by itself.</summary>
        Reconnecting = 2,
    }

    /// <summary>What a cast is pointed at.</summary>
    internal enum TargetKind
    {
        /// <summary>The player's own unit, or the way that it faces.</summary>
        Own = 0,
        /// <summary>The target's <c>Unit</c>.</summary>
        Unit = 1,
        /// <summary>The place that is the target's <c>Vector</c>.</summary>
        Point = 2,
        /// <summary>The way that the target's <c>Vector</c> points.</summary>
        Direction = 3,
    }

    /// <summary>What to ask for.</summary>
    public enum Request
    {
        /// <summary>Asks the character of that name into the player's party, or to make one.</summary>
        Invite = 0,
        /// <summary>Takes up the invitation of the character of that name.</summary>
        Accept = 1,
        /// <summary>For the leader: removes the member of that name.</summary>
        Expel = 2,
        /// <summary>Leaves the party.</summary>
        LeaveParty = 3,
        /// <summary>Puts a free point into the attribute of that name.</summary>
        SpendPoint = 4,
        /// <summary>Gives up control of a mount or a possessed unit.</summary>
        LetGo = 5,
    }

    /// <summary>
    /// What an id is the id of. A path is names and places in lists, joined by dots. The empty path is all of it, which
    /// <c>Subject.Json</c> shows.
    /// </summary>
    public enum Of
    {
        /// <summary>A unit in view. A path begins with a component, as in "Stamina.points" or "Team".</summary>
        Unit = 0,
        /// <summary>
        /// An event, by its <c>Index</c>. A path begins with its type, as in "Scored.team" or "Chat.text".
        /// </summary>
        Event = 1,
        /// <summary>A row of the <c>units</c> table, with paths such as "client.model".</summary>
        Kind = 2,
        /// <summary>
        /// A row of the <c>skills</c> table, with paths such as "range_cm", "animation" and "client.icon".
        /// </summary>
        Skill = 3,
        /// <summary>A row of the <c>buffs</c> table.</summary>
        Buff = 4,
        /// <summary>A group of the <c>effects</c> table, with paths such as "rows.0.client.style".</summary>
        Group = 5,
        /// <summary>The NAME of a column <c>attr.NAME</c>.</summary>
        Attribute = 6,
        /// <summary>A member of the player's party, by place, the leader being 0. It has only a name.</summary>
        Member = 7,
        /// <summary>
        /// With the id 0, the player's space, which has "shapes", "starts", "camps", "portals", "gates" and "marks".
        /// </summary>
        Space = 8,
        /// <summary>
        /// With the id 0, the game, which has "settings", "levels", "point_values", "schema", and its own tables as
        /// "tables.TABLE.KEY.COLUMN".
        /// </summary>
        Game = 9,
        /// <summary>A row of the <c>resources</c> table.</summary>
        Resource = 10,
    }

    /// <summary>The <c>control</c> column of the <c>buffs</c> table, a bit each.</summary>
    [System.Flags]
    public enum Controls
    {
        Root = 1,
        Stun = 2,
        Silence = 4,
        Fear = 8,
        Stealth = 16,
        Unstoppable = 32,
        Invulnerable = 64,
        Reflect = 128,
        Untargetable = 256,
        Charm = 512,
        Undying = 1024,
    }
}
