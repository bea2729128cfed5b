package io.rookery.cli;

import io.rookery.cli.console.StandardStreams;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        header = "Print the script that completes commands and options in bash and zsh.",
        description = "Put the example's line in ~/.bashrc or ~/.zshrc.",
        footer = {"%nExample:", "  source <(rookery completion)"})
final class CompletionCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Override
    public void run() {
        command.commandLine()
                .getOut()
                .append(AutoComplete.bash("rookery", Rookery.commandLine(StandardStreams.of(command))))
                .flush();
    }
}
