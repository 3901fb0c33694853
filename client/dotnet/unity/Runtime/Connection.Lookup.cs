using System;

namespace Tickwright
{
    // Everything that has no struct: names, the tables, and a game's own components, events and messages.
    public sealed unsafe partial class Connection
    {
        private readonly StringPool strings = new StringPool();
        private byte[] textBytes = new byte[1024];

        internal enum Form { Name, Text, Json }

        /// <summary>A unit's name and components, with paths such as <c>Stamina.points</c>.</summary>
        public Subject About(in Unit unit) => new Subject(this, Of.Unit, unit.Id);

        /// <summary>One of this update's events, with paths such as <c>Scored.team</c> or <c>Chat.text</c>.</summary>
        public Subject About(in GameEvent happened) => new Subject(this, Of.Event, happened.Index);

        /// <summary>A row, with paths such as <c>client.icon</c>; a member of the party; the space; or the game.</summary>
        public Subject About(Of of, int id = 0) => new Subject(this, of, unchecked((ulong)id));

        /// <summary>A unit, by its id.</summary>
        public Subject AboutUnit(ulong id) => new Subject(this, Of.Unit, id);

        /// <summary>The id of the row of this name, if the table has one.</summary>
        public int? Find(Of table, string name) => CheckOptional(FindRow(table, name));

        /// <summary>The ids of a table's rows, in order of name. Call it when <see cref="Link.Edition"/> changes.</summary>
        public int[] ReadRows(Of table) => ReadAll<int>((items, room) => Native.tw_rows(Client, table, items, room));

        internal double? ReadNumber(Of of, ulong id, string path)
        {
            using var pathText = new Utf8(path);
            double number;
            fixed (byte* bytes = pathText)
            {
                return CheckOptional(Native.tw_number(Client, of, id, bytes, &number)) == null ? (double?)null : number;
            }
        }

        internal string? ReadText(Form form, Of of, ulong id, string? path)
        {
            using var pathText = new Utf8(path);
            while (true)
            {
                var room = (uint)textBytes.Length;
                int result;
                fixed (byte* at = pathText, text = textBytes)
                {
                    result = form switch
                    {
                        Form.Name => Native.tw_name(Client, of, id, text, room),
                        Form.Text => Native.tw_text(Client, of, id, at, text, room),
                        _ => Native.tw_json(Client, of, id, at, text, room),
                    };
                }
                if (CheckOptional(result) is not int length) return null;
                if (length < room) return strings.Get(textBytes.AsSpan(0, length));
                textBytes = new byte[length + 1];
            }
        }

        private int FindRow(Of table, string name)
        {
            using var nameText = new Utf8(name);
            fixed (byte* bytes = nameText) return Native.tw_find(Client, table, bytes);
        }
    }

    /// <summary>
    /// A unit, event or row to read by path. A path is field names and list indexes, joined by dots. A value that is not
    /// there right now is null. A component or field that is not in the server's schema throws. Short strings are
    /// reused, so reading one again does not allocate.
    /// </summary>
    public readonly struct Subject
    {
        private readonly Connection game;
        private readonly Of of;
        private readonly ulong id;

        internal Subject(Connection game, Of of, ulong id) => (this.game, this.of, this.id) = (game, of, id);

        /// <summary>The name of a unit, a row, a member or the space, or the type of an event.</summary>
        public string? Name => game.ReadText(Connection.Form.Name, of, id, null);

        /// <summary>The number at a path. True gives 1, a list its length, and a one-field type that field.</summary>
        public double? Number(string path) => game.ReadNumber(of, id, path);

        /// <summary>The text at a path.</summary>
        public string? Text(string path) => game.ReadText(Connection.Form.Text, of, id, path);

        /// <summary>The value at a path, as JSON. The empty path gives the whole subject.</summary>
        public string? Json(string path = "") => game.ReadText(Connection.Form.Json, of, id, path);
    }
}
