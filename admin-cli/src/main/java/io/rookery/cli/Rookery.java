package io.rookery.cli;

import io.rookery.cli.acl.AclCommand;
import io.rookery.cli.bench.BenchCommand;
import io.rookery.cli.cluster.HealthCommand;
import io.rookery.cli.cluster.LeadersCommand;
import io.rookery.cli.config.ConfigCommand;
import io.rookery.cli.console.LoggingProvider;
import io.rookery.cli.console.StandardStreams;
import io.rookery.cli.group.GroupCommand;
import io.rookery.cli.heal.HealCommand;
import io.rookery.cli.queue.QueueCommand;
import io.rookery.cli.quota.QuotaCommand;
import io.rookery.cli.reassign.DrainCommand;
import io.rookery.cli.reassign.ReassignCommand;
import io.rookery.cli.reassign.RebalanceCommand;
import io.rookery.cli.records.ConsumeCommand;
import io.rookery.cli.records.ProduceCommand;
import io.rookery.cli.route.RouteCommand;
import io.rookery.cli.scrub.ScrubCommand;
import io.rookery.cli.server.BrokerCommand;
import io.rookery.cli.server.ClusterCommand;
import io.rookery.cli.server.ZooKeeperCommand;
import io.rookery.cli.stray.StrayCommand;
import io.rookery.cli.takeover.TakeoverCommand;
import io.rookery.cli.topic.TopicCommand;
import io.rookery.cli.trace.AuditCommand;
import io.rookery.cli.trace.TraceCommand;
import io.rookery.cli.txn.TxnCommand;
import io.rookery.cli.user.UserCommand;
import io.rookery.cli.znodes.ZnodesCommand;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExecutionException;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. It exits with 0 for success, 1 for failure and 2 for wrong use. */
@Command(
        name = "rookery",
        description = "Runs and uses a replicated log that speaks Apache Kafka's protocol.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = Rookery.Version.class,
        footer = {
            "%nExample:",
            "  rookery cluster",
            "  echo hello | rookery produce greetings",
            "  rookery consume greetings --from-beginning"
        })
public final class Rookery implements StandardStreams.Owner {
    private static final List<Class<?>> COMMANDS = List.of(
            ClusterCommand.class,
            BrokerCommand.class,
            ZooKeeperCommand.class,
            TopicCommand.class,
            ProduceCommand.class,
            ConsumeCommand.class,
            RouteCommand.class,
            GroupCommand.class,
            QueueCommand.class,
            TxnCommand.class,
            TraceCommand.class,
            AuditCommand.class,
            ConfigCommand.class,
            UserCommand.class,
            AclCommand.class,
            QuotaCommand.class,
            ZnodesCommand.class,
            HealthCommand.class,
            HealCommand.class,
            ScrubCommand.class,
            StrayCommand.class,
            LeadersCommand.class,
            ReassignCommand.class,
            DrainCommand.class,
            RebalanceCommand.class,
            TakeoverCommand.class,
            BenchCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private final StandardStreams streams;

    private Rookery(StandardStreams streams) {
        this.streams = streams;
    }

    public static void main(String[] arguments) {
        LoggingProvider.install();
        System.exit(execute(arguments));
    }

    // Modelling even one command for picocli is a large part of a broker's start, and the usual form has nothing to
    // parse.
    static int execute(String... arguments) {
        Optional<Path> settings = BrokerCommand.plainStart(arguments);
        if (settings.isEmpty()) {
            return commandLine(StandardStreams.standard(), arguments).execute(arguments);
        }
        try {
            new BrokerCommand().serve(settings.get());
            return ExitCode.OK;
        } catch (Exception failure) {
            return commandLine(StandardStreams.standard(), arguments)
                    .setExecutionStrategy(parsed -> {
                        throw new ExecutionException(parsed.commandSpec().commandLine(), failure.toString(), failure);
                    })
                    .execute(arguments);
        }
    }

    @Override
    public StandardStreams streams() {
        return streams;
    }

    static CommandLine commandLine(StandardStreams streams, String... arguments) {
        var root = new CommandLine(new Rookery(streams));
        commandsFor(arguments).forEach(root::addSubcommand);
        return root.setExpandAtFiles(false)
                .setParameterExceptionHandler(CommandFailureHandler::reportWrongUse)
                .setExecutionExceptionHandler(CommandFailureHandler::reportFailure);
    }

    /** Modelling a command loads its classes, so a broker that is starting is spared the others and Kafka's client. */
    private static List<Class<?>> commandsFor(String[] arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        return named.isEmpty() ? COMMANDS : named;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"rookery " + Rookery.class.getPackage().getImplementationVersion()};
        }
    }
}
