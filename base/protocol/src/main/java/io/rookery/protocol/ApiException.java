package io.rookery.protocol;

/** A refusal on its way to a client. It is an answer and not a fault, so it has no stack trace. */
public class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    public ApiException(ErrorCode code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    public ApiError error() {
        return new ApiError(code, getMessage());
    }
}
