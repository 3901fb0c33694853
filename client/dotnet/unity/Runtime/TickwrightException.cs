using System;

namespace Tickwright
{
    /// <summary>A function of the native library has failed. The message comes from that library.</summary>
    public sealed class TickwrightException : Exception
    {
        internal TickwrightException(Failure failure, string message) : base(message) => Failure = failure;

        /// <summary>What kind of failure it is.</summary>
        public Failure Failure { get; }
    }

    internal static class Result
    {
        /// <summary>Returns the library's result, or throws if it is an error.</summary>
        public static unsafe int Check(int result) =>
            result >= 0 ? result : throw new TickwrightException((Failure)result, Utf8.Read(Native.tw_error_message));

        /// <summary>Like <see cref="Check"/>, but returns null for <see cref="Failure.Absent"/>.</summary>
        public static int? CheckOptional(int result) => result == (int)Failure.Absent ? (int?)null : Check(result);
    }
}
