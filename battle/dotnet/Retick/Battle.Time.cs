#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    // Going back, saves, replays and streams.
    public sealed unsafe partial class Battle
    {
        public bool IsPaused
        {
            get => (Info.Flags & BattleFlags.Paused) != 0;
            set => Check(Native.retick_battle_set_paused(Handle, value));
        }

        /// <summary>How fast ticks pass. At -0.1 or less the world plays backwards, so a rewind key sets -1 while it is held.</summary>
        public float Speed
        {
            get => Info.Speed;
            set => Check(Native.retick_battle_set_speed(Editable, value));
        }

        /// <summary>Keeps the present tick in the history and the rewinder of a battle that is manual.</summary>
        public void Record()
        {
            Check(Native.retick_history_record(Editable));
            Check(Native.retick_rewind_record(Editable));
        }

        /// <summary>Goes exactly to a tick of the history, or of the open replay.</summary>
        public void Seek(ulong tick) => Check((Info.Flags & BattleFlags.Replaying) != 0
            ? Native.retick_replay_seek(Editable, tick)
            : Native.retick_history_restore(Editable, tick));

        /// <summary>Starts to go back by some game time, or with 0 as far as the frames reach. <see cref="Advance"/> plays it.</summary>
        public void StartRewind(float seconds = 0, float speed = 1, Easing easing = Easing.Linear)
        {
            var rewind = new RetickRewind { size = (nuint)sizeof(RetickRewind), seconds = seconds, speed = speed, easing = (uint)easing };
            Check(Native.retick_rewind_start(Editable, &rewind));
        }

        public void StopRewind() => Check(Native.retick_rewind_stop(Editable));

        public byte[] Save()
        {
            void* data;
            nuint size;
            Check(Native.retick_battle_save(Editable, &data, &size));
            return new ReadOnlySpan<byte>(data, checked((int)size)).ToArray();
        }

        /// <summary>Replaces the state with a save's, and gives what the user should be told of that, or "".</summary>
        public string Load(ReadOnlySpan<byte> save)
        {
            fixed (byte* data = save) Check(Native.retick_battle_load(Editable, data, (nuint)save.Length));
            return LoadWarnings();
        }

        /// <summary>After a crash or an error the file holds either the old save or the new one.</summary>
        public void SaveFile(string path)
        {
            fixed (byte* text = Utf8.Of(path)) Check(Native.retick_battle_save_file(Editable, text));
        }

        /// <summary>As <see cref="Load"/>, from a file.</summary>
        public string LoadFile(string path)
        {
            fixed (byte* text = Utf8.Of(path)) Check(Native.retick_battle_load_file(Editable, text));
            return LoadWarnings();
        }

        /// <summary>Names the tables that saves with no ids were made with.</summary>
        public void AssumeSavedWith(string tables)
        {
            fixed (byte* text = Utf8.Of(tables)) Check(Native.retick_battle_assume_saved_with(Editable, text));
        }

        string LoadWarnings()
        {
            byte* warnings;
            Check(Native.retick_battle_load_warnings(Handle, &warnings));
            return Utf8.Read(warnings);
        }

        public void StartRecording(string path)
        {
            fixed (byte* text = Utf8.Of(path)) Check(Native.retick_replay_record(Editable, text));
        }

        public void FinishRecording() => Check(Native.retick_replay_finish(Editable));

        /// <summary>Puts the battle at the start of a replay, which it then plays until that is closed.</summary>
        public void OpenReplay(string path)
        {
            fixed (byte* text = Utf8.Of(path)) Check(Native.retick_replay_open(Editable, text));
        }

        /// <summary>Where a replay from other rules has strayed, or null while it is exact.</summary>
        public string? ReplayDivergence
        {
            get
            {
                int status = Native.retick_replay_check(Handle);
                if (status == Native.RETICK_ERROR_DATA) return Utf8.Read(Native.retick_last_error());
                Check(status);
                return null;
            }
        }

        public void CloseReplay() => Check(Native.retick_replay_close(Editable));

        /// <summary>Keeps a frontier in a file, or with null in memory, and continues the world that it holds. It gives what <see cref="Load"/> does.</summary>
        public string OpenStream(string? path)
        {
            fixed (byte* text = Utf8.Of(path)) Check(Native.retick_stream_open(Editable, text));
            return LoadWarnings();
        }

        /// <summary>Stores the frontier as it stands, and waits until that is written.</summary>
        public void CommitStream() => Check(Native.retick_stream_commit(Editable));

        /// <summary>What has gone wrong with the stream since the last call, a problem to a line, or "".</summary>
        public string TakeStreamProblems()
        {
            byte* problems;
            Check(Native.retick_stream_problems(Handle, &problems));
            return Utf8.Read(problems);
        }
    }
}
