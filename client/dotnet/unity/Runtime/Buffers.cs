using System;
using System.Collections.Generic;
using System.Text;

namespace Tickwright
{
    /// <summary>Writes as many items as fit, and returns the list's full length or an error.</summary>
    internal unsafe delegate int Lister<T>(T* items, uint capacity) where T : unmanaged;

    /// <summary>Holds one of the library's lists in a reused array, which grows when needed.</summary>
    internal sealed unsafe class ListBuffer<T> where T : unmanaged
    {
        private readonly Lister<T> list;
        private T[] items;
        private int count;
        private long readAt = -1;

        public ListBuffer(int capacity, Lister<T> list) => (items, this.list) = (new T[capacity], list);

        /// <summary>Reads the list, unless it was already read for this <paramref name="moment"/>.</summary>
        public ReadOnlySpan<T> ReadOnce(long moment)
        {
            if (readAt != moment) Read();
            readAt = moment;
            return items.AsSpan(0, count);
        }

        /// <summary>Reads the list. If the library says that it is absent, the span is empty.</summary>
        public ReadOnlySpan<T> Read()
        {
            while (true)
            {
                fixed (T* start = items) count = Result.CheckOptional(list(start, (uint)items.Length)) ?? 0;
                if (count <= items.Length) return items.AsSpan(0, count);
                items = new T[Math.Max(count, 2 * items.Length)];
            }
        }
    }

    /// <summary>Reuses the string for the same bytes, so that reading a name in every frame does not allocate.</summary>
    internal sealed class StringPool
    {
        private const int StringsMax = 4096;
        private const int PooledBytesMax = 256;

        private readonly Dictionary<int, string> byHash = new Dictionary<int, string>();

        public string Get(ReadOnlySpan<byte> bytes)
        {
            if (bytes.Length > PooledBytesMax) return Encoding.UTF8.GetString(bytes);
            Span<char> room = stackalloc char[PooledBytesMax];
            ReadOnlySpan<char> text = room.Slice(0, Encoding.UTF8.GetChars(bytes, room));
            var hasher = new HashCode();
            foreach (var part in bytes) hasher.Add(part);
            var hash = hasher.ToHashCode();
            if (byHash.TryGetValue(hash, out var known) && text.SequenceEqual(known)) return known;
            if (byHash.Count == StringsMax) byHash.Clear();
            return byHash[hash] = text.ToString();
        }
    }
}
