package io.rookery.settings;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a client may store a placeholder. A broker fills it in from its own files and environment, so it must stand
 * only where the result goes nowhere. An address is advertised, a number is described, and a path appears in errors.
 */
final class ClientPlaceholders {
    // An option such as a URL or a Kerberos principal would be sent to a server that the client has chosen.
    private static final Pattern PASSWORD_OPTION = Pattern.compile("user_.*|password");

    private static final Pattern OPTION = Pattern.compile(
            "\\G(?:(?<name>[^\\s=\"'/;]++)\\s*+=\\s*+(?<value>\"[^\"\\\\\\r\\n]*+\")|[^\\s=\"'/;]++|[\\s=;])");

    private ClientPlaceholders() {}

    /** For a setting that is not a secret. */
    static Optional<String> objectionToPlain(String name, String text) {
        return ConfigProviders.REFERENCE.matcher(text).find()
                ? Optional.of(
                        name
                                + " is no secret, so its value could be read back, and it takes no ${...} from a client. Give the value itself, or put the placeholder in server.properties.")
                : Optional.empty();
    }

    /** The text is not yet encrypted. */
    static Optional<String> objectionToSecret(String name, String text) {
        if (SettingCatalog.ownerOf(name) != LoginSettings.JAAS) {
            return Optional.empty();
        }
        // The scan stops at a comment, an escape or a single quote, behind which no placeholder counts as a password.
        String withoutPasswords = OPTION.matcher(text)
                .replaceAll(part -> part.group(1) != null
                                && PASSWORD_OPTION.matcher(part.group(1)).matches()
                                && ConfigProviders.REFERENCE
                                        .matcher(part.group(2).replace("\"", ""))
                                        .matches()
                        ? Matcher.quoteReplacement(part.group(1))
                        : Matcher.quoteReplacement(part.group()));
        return withoutPasswords.contains("${")
                ? Optional.of(
                        name
                                + " takes a ${...} from a client only as a whole password, as in user_NAME=\"${...}\" or password=\"${...}\". Put any other in server.properties.")
                : Optional.empty();
    }
}
