fn main() -> std::process::ExitCode {
    gepsink::program::main()
}
