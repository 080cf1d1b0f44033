fn main() -> std::process::ExitCode {
    gepsink_execute::main()
}
