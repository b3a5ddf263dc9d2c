#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    /// <summary>
    /// A call that the library refused, which changed nothing, or a step that failed. If a system or a
    /// seam threw, that is the inner exception.
    /// </summary>
    public sealed class RetickException : Exception
    {
        internal unsafe RetickException(int status, Exception? thrown)
            : base(Utf8.Read(Native.retick_last_error()), thrown)
        {
            Error = (Error)status;
            Refusal = (Refusal)Native.retick_last_refusal();
        }

        public Error Error { get; }

        /// <summary>Why the rules refused an operation, if <see cref="Error"/> is `Refused`.</summary>
        public Refusal Refusal { get; }

        internal static void Check(int status)
        {
            if (status != Native.RETICK_OK) throw new RetickException(status, null);
        }
    }
}
