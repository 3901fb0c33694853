using System;
using System.Buffers;
using System.Text;

namespace Tickwright
{
    /// <summary>A string as zero-terminated UTF-8, in a pooled array. A null string gives a null pointer.</summary>
    internal readonly unsafe ref struct Utf8
    {
        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        private readonly byte[]? bytes;

        public Utf8(string? text)
        {
            bytes = null;
            if (text == null) return;
            // The library would treat a zero as the end of the text, and ignore the rest.
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("Text cannot hold a zero character.");
            bytes = ArrayPool<byte>.Shared.Rent(Strict.GetByteCount(text) + 1);
            bytes[Strict.GetBytes(text, 0, text.Length, bytes, 0)] = 0;
        }

        /// <summary>Reads text into a new string. It allocates, so use it only for rare text such as errors.</summary>
        public static string Read(Lister<byte> write)
        {
            var text = new byte[Result.Check(write(null, 0)) + 1];
            fixed (byte* start = text) return Strict.GetString(start, write(start, (uint)text.Length));
        }

        public ref byte GetPinnableReference() => ref new Span<byte>(bytes).GetPinnableReference();

        public void Dispose()
        {
            // Clear the array, because the text may be a secret and the whole process shares the pool.
            if (bytes != null) ArrayPool<byte>.Shared.Return(bytes, clearArray: true);
        }
    }
}
