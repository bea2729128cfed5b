package io.rookery.api.plugin;

import io.rookery.network.sasl.AccessToken;
import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.Jaas;
import io.rookery.network.sasl.PasswordCheck;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.protocol.SaslMechanism;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.NamedPlugin;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Opens the callback handlers that are plug-ins. */
public interface LoginPlugins {
    /** A handler, and the login that it serves. */
    record Use(
            NamedPlugin plugin,
            BrokerSettings settings,
            String listener,
            SaslMechanism mechanism,
            List<Jaas.Module> modules) {}

    /** A user and its password, either of which a handler may leave to the login module. */
    record Credentials(String user, String password) {
        @Override
        public String toString() {
            return user;
        }
    }

    /** Every method may block, and throws a {@link LoginFailure} if the plug-in refuses or fails. */
    interface CallbackHandler extends PasswordCheck, AccessTokenValidator {
        Optional<ScramCredential> scramCredential(String user);

        AccessToken ownToken();

        Credentials ownCredentials();
    }

    /** Where a handler may block. */
    Executor threads();

    /** Throws a {@link StartupException} for a class that these settings need and that cannot be loaded. It reads files. */
    void requireLoadable(BrokerSettings settings);

    /** It blocks, and throws a {@link StartupException} if the handler cannot be set up. */
    CallbackHandler open(Use use);
}
