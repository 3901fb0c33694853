using System;
using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>An event, which is delivered once. Its kind says which property to read; any other throws.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct GameEvent
    {
        /// <summary>When it happened, for an event of the world. Otherwise 0.</summary>
        public readonly ulong Tick;
        private readonly EventData data;
        /// <summary>The kind of event.</summary>
        public readonly EventKind Kind;
        /// <summary>Its index in <see cref="Connection.Events"/>.</summary>
        public readonly uint Index;

        /// <summary>The unit that entered, left, arrived or was taken over.</summary>
        public ulong Unit =>
            Kind is EventKind.Entered or EventKind.Left or EventKind.TookOver or EventKind.Arrived ? data.Unit : throw Wrong();

        /// <summary>For <see cref="EventKind.Cast"/>.</summary>
        public Cast Cast => Kind == EventKind.Cast ? data.Cast : throw Wrong();

        /// <summary>For <see cref="EventKind.CastRefused"/>.</summary>
        public CastRefused CastRefused => Kind == EventKind.CastRefused ? data.CastRefused : throw Wrong();

        /// <summary>For <see cref="EventKind.Effect"/>.</summary>
        public Effect Effect => Kind == EventKind.Effect ? data.Effect : throw Wrong();

        /// <summary>For <see cref="EventKind.Hit"/>.</summary>
        public Hit Hit => Kind == EventKind.Hit ? data.Hit : throw Wrong();

        /// <summary>For <see cref="EventKind.Impact"/>.</summary>
        public Impact Impact => Kind == EventKind.Impact ? data.Impact : throw Wrong();

        /// <summary>For <see cref="EventKind.Died"/>.</summary>
        public Death Death => Kind == EventKind.Died ? data.Death : throw Wrong();

        /// <summary>For <see cref="EventKind.LevelledUp"/>.</summary>
        public LevelUp LevelUp => Kind == EventKind.LevelledUp ? data.LevelUp : throw Wrong();

        /// <summary>For <see cref="EventKind.Chat"/>.</summary>
        public Channel Channel => Kind == EventKind.Chat ? data.Channel : throw Wrong();

        private Exception Wrong() => new InvalidOperationException($"An event of the kind {Kind} does not have that.");
    }

    [StructLayout(LayoutKind.Explicit)]
    internal readonly struct EventData
    {
        [FieldOffset(0)] public readonly ulong Unit;
        [FieldOffset(0)] public readonly Cast Cast;
        [FieldOffset(0)] public readonly CastRefused CastRefused;
        [FieldOffset(0)] public readonly Effect Effect;
        [FieldOffset(0)] public readonly Hit Hit;
        [FieldOffset(0)] public readonly Impact Impact;
        [FieldOffset(0)] public readonly Death Death;
        [FieldOffset(0)] public readonly LevelUp LevelUp;
        [FieldOffset(0)] public readonly Channel Channel;
    }

    /// <summary>Turns a <see cref="Refusal"/> into text.</summary>
    public static class RefusalText
    {
        /// <summary>The reason in English, to show to the player.</summary>
        public static unsafe string ToText(this Refusal refusal) =>
            Utf8.Read((text, room) => Native.tw_refusal_text(refusal, text, room));
    }
}
