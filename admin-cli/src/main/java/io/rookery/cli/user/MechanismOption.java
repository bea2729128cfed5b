package io.rookery.cli.user;

import io.rookery.network.sasl.Scram;
import io.rookery.protocol.SaslMechanism;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option that narrows a command to some of a user's credentials. */
final class MechanismOption {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(names = "--mechanism", paramLabel = "NAME", description = "SCRAM-SHA-256 or SCRAM-SHA-512. Default: both")
    Optional<String> name = Optional.empty();

    List<Scram> chosen() {
        return name.map(given -> SaslMechanism.named(given.strip().toUpperCase(Locale.ROOT))
                        .flatMap(Scram::of)
                        .map(List::of)
                        .orElseThrow(() -> new ParameterException(
                                command.commandLine(),
                                "--mechanism is '%s', but it must be SCRAM-SHA-256 or SCRAM-SHA-512".formatted(given))))
                .orElse(List.of(Scram.values()));
    }

    static List<String> names(List<Scram> mechanisms) {
        return mechanisms.stream().map(scram -> scram.mechanism().toString()).toList();
    }
}
