// What calls take. These mirror tickwright.h, and Tests/HeaderCheck.cs holds them to it.

namespace Tickwright
{
    /// <summary>Who hears what is said.</summary>
    public enum Channel
    {
        /// <summary>Those within 25 m.</summary>
        Nearby,
        /// <summary>The speaker's party.</summary>
        Party,
        /// <summary>Everyone.</summary>
        World,
        /// <summary>One character.</summary>
        Whisper,
        /// <summary>A group that the game has put the speaker in.</summary>
        Group,
    }

    /// <summary>What to ask for.</summary>
    public enum Request
    {
        /// <summary>Asks the character of that name into the player's party, or to make one.</summary>
        Invite,
        /// <summary>Takes up the invitation of the character of that name.</summary>
        Accept,
        /// <summary>For the leader: removes the member of that name.</summary>
        Expel,
        /// <summary>Leaves the party.</summary>
        LeaveParty,
        /// <summary>Puts a free point into the attribute of that name.</summary>
        SpendPoint,
        /// <summary>Gives back the reins of a mount or a possessed unit.</summary>
        LetGo,
    }

    /// <summary>
    /// What an id is the id of.  A path is names and places in lists, joined by dots. The empty path is all of it,
    /// which <c>Subject.Json</c> shows.
    /// </summary>
    public enum Of
    {
        /// <summary>A unit in view. A path begins with a component, as in "Stamina.points" or "Team".</summary>
        Unit,
        /// <summary>
        /// An event, by its <c>Index</c>. A path begins with its type, as in "Scored.team" or "Chat.text".
        /// </summary>
        Event,
        /// <summary>A row of the <c>units</c> table, with paths such as "client.model".</summary>
        Kind,
        /// <summary>
        /// A row of the <c>skills</c> table, with paths such as "range_cm", "animation" and "client.icon".
        /// </summary>
        Skill,
        /// <summary>A row of the <c>buffs</c> table.</summary>
        Buff,
        /// <summary>A group of the <c>effects</c> table, with paths such as "rows.0.client.style".</summary>
        Group,
        /// <summary>The NAME of a column <c>attr.NAME</c>.</summary>
        Attribute,
        /// <summary>A member of the player's party, by place, the leader being 0. It has only a name.</summary>
        Member,
        /// <summary>
        /// With the id 0, the player's space, which has "shapes", "starts", "camps", "portals", "gates" and "marks".
        /// </summary>
        Space,
        /// <summary>
        /// With the id 0, the game, which has "settings", "levels", "point_values", "schema", and its own tables as
        /// "tables.TABLE.KEY.COLUMN".
        /// </summary>
        Game,
    }
}
