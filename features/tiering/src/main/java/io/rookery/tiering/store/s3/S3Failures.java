package io.rookery.tiering.store.s3;

import io.rookery.runtime.Stages;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Puts the client's failures in our words. A server's own words are left out, since they can echo keys and tokens. */
record S3Failures(S3Location location) {
    private static final Pattern CODE = Pattern.compile("[A-Z][A-Za-z0-9.]{1,39}");

    /** Only these two codes say that an object is not there. A bare 404 may come from a proxy. */
    static boolean isMissing(Throwable failure) {
        return Stages.cause(failure) instanceof AwsServiceException answer
                && Set.of("NoSuchKey", "InvalidRange").contains(codeOf(answer));
    }

    ObjectStoreException classify(Throwable failure) {
        Throwable last = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ObjectStoreException ours) {
                return ours;
            }
            if (cause instanceof AwsServiceException answer) {
                return ofAnswer(answer.statusCode(), codeOf(answer));
            }
            if (cause instanceof SSLHandshakeException) {
                return failure(
                        Kind.REFUSED,
                        "has failed the TLS handshake. Check the endpoint's scheme, and that Java's trust store has its certificate.");
            }
            last = cause;
        }
        String reason = last instanceof UnknownHostException
                ? "its host is unknown"
                : last instanceof SocketException ? String.valueOf(last.getMessage()) : nameOf(last);
        return failure(Kind.PASSING, "does not answer (%s).".formatted(reason));
    }

    ObjectStoreException ofAnswer(int status, @Nullable String givenCode) {
        String code = givenCode != null && CODE.matcher(givenCode).matches() ? givenCode : "HTTP " + status;
        return switch (code) {
            case "NoSuchBucket" -> failure(Kind.REFUSED, "does not exist. Create it, or correct rookery.remote.url.");
            case "InvalidAccessKeyId" ->
                failure(Kind.REFUSED, "does not know the access key's id. Correct the credentials.");
            case "SignatureDoesNotMatch" ->
                failure(Kind.REFUSED, "refuses the secret access key. Correct the credentials.");
            case "AccessDenied" ->
                failure(Kind.REFUSED, "denies access. The credentials must be allowed to list, get, put and delete.");
            case "RequestTimeTooSkewed" -> failure(Kind.REFUSED, "has another time than this machine. Set the clock.");
            case "PermanentRedirect",
                    "AuthorizationHeaderMalformed",
                    "IllegalLocationConstraintException",
                    "HTTP 301" -> failure(Kind.REFUSED, "is in another region. Correct rookery.remote.s3.region.");
            case "BadDigest", "RequestTimeout", "ExpiredToken", "InternalError", "SlowDown", "OperationAborted" ->
                failure(Kind.PASSING, "has answered %s.".formatted(code));
            default ->
                failure(
                        status >= 500 || status == 408 || status == 429 ? Kind.PASSING : Kind.REFUSED,
                        "has answered %s.".formatted(code));
        };
    }

    ObjectStoreException failure(Kind kind, String predicate) {
        return new ObjectStoreException(kind, location.describe() + " " + predicate);
    }

    /** Its message may quote a header, so only a bug's place is told. */
    private static String nameOf(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        return failure.getClass().getSimpleName()
                + (failure instanceof RuntimeException && frames.length > 0 ? " at " + frames[0] : "");
    }

    private static String codeOf(AwsServiceException answer) {
        return Optional.ofNullable(answer.awsErrorDetails())
                .map(AwsErrorDetails::errorCode)
                .orElse("");
    }
}
