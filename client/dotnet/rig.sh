# shellcheck shell=bash
# Builds the C# programs. Source it from the root of the repository.

if ! command -v dotnet >/dev/null; then
    echo "$0: dotnet was not found. Install the .NET SDK, 8 or later." >&2
    exit 1
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
dotnet build client/dotnet/All.proj --configuration Release --verbosity quiet --disable-build-servers >&2

# Prints the path of a program, for `dotnet` to run.
program() { echo "target/dotnet/bin/$1/release/$1.dll"; }
