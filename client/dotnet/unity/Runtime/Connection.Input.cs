namespace Tickwright
{
    // The player's inputs and requests. An input stays in effect until it is changed. A request reaches the server
    // once. If the server refuses it, an event says why.
    public sealed unsafe partial class Connection
    {
        /// <summary>Walks in a direction, at full speed. A zero vector stops the unit.</summary>
        public void Walk(Vec2 direction) => Check(Native.tw_walk(Client, direction.X, direction.Y));

        /// <summary>Walks straight to a point, and stops there or at an obstacle.</summary>
        public void WalkTo(Vec2 pointM) => Check(Native.tw_walk_to(Client, pointM.X, pointM.Y));

        /// <summary>Walks to a point by the shortest route around walls and barriers. False if there is no route.</summary>
        public bool GoTo(Vec2 pointM) => Check(Native.tw_go_to(Client, pointM.X, pointM.Y)) == 1;

        /// <summary>Turns the unit to an angle, measured from +x towards +y.</summary>
        public void Face(float radians) => Check(Native.tw_face(Client, radians));

        /// <summary>Casts a skill, by its id. If the server refuses, an event says why.</summary>
        public void Cast(int skill, Target target) => Check(Native.tw_cast(Client, skill, &target));

        /// <summary>Casts a skill, by its name in the table.</summary>
        public void Cast(string skill, Target target) => Cast(Check(FindRow(Of.Skill, skill)), target);

        /// <summary>Changes the point or direction that the current cast aims at. It works until release.</summary>
        public void Aim(Target target) => Check(Native.tw_aim(Client, &target));

        /// <summary>Lets go of a skill with <c>hold_ms</c>. It does nothing for other skills.</summary>
        public void Release(int skill) => Check(Native.tw_release(Client, skill));

        /// <summary>Lets go of a skill, by its name in the table.</summary>
        public void Release(string skill) => Release(Check(FindRow(Of.Skill, skill)));

        /// <summary>Ends a wind-up or a channel.</summary>
        public void Cancel() => Check(Native.tw_cancel(Client));

        /// <summary>Says a line of up to 200 characters. <c>to</c> names the character or group, if any.</summary>
        public void Say(Channel channel, string text, string? to = null)
        {
            using Utf8 toText = new(to), lineText = new(text);
            fixed (byte* name = toText, line = lineText) Check(Native.tw_say(Client, channel, name, line));
        }

        /// <summary>Makes a request. Some requests need the name of a character or an attribute.</summary>
        public void Ask(Request request, string? name = null)
        {
            using var nameText = new Utf8(name);
            fixed (byte* bytes = nameText) Check(Native.tw_request(Client, request, bytes));
        }

        /// <summary>Sends one of the game's own messages or calls, given as JSON that fits the server's schema.</summary>
        /// <returns>The call's number, from 1, or 0 for a plain message.</returns>
        /// <remarks>
        /// Every call gets exactly one answer: an <see cref="EventKind.Custom"/> event with the call's name. It has the
        /// paths <c>NAME.call</c>, which is this number, and either <c>NAME.answer</c> or <c>NAME.error</c>.
        /// </remarks>
        public int Send(string type, string json)
        {
            using Utf8 typeText = new(type), jsonText = new(json);
            fixed (byte* name = typeText, value = jsonText) return Check(Native.tw_send(Client, name, value));
        }
    }
}
