package io.parquetfileset.services;

import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Logins;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/** Holds the credentials that its properties gave when it was enabled. */
public abstract class CredentialsService extends AbstractControllerService
        implements StorageCredentials, VerifiableControllerService {
    static final String OWN_IDENTITY = "Can act with the identity of the machine, container or pod that NiFi runs in.";

    private volatile Access access = Access.NONE;

    abstract Credentials credentials(ConfigurationContext context);

    @OnEnabled
    public final void enable(ConfigurationContext context) {
        access = Access.with(credentials(context));
    }

    @OnDisabled
    public final void disable() {
        access = Access.NONE;
    }

    @Override
    public final Access access() {
        return access;
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        List<ConfigVerificationResult> results = Verification.of(List.of("Log in"), report -> {
            if (Logins.attempt(credentials(context))) {
                report.accept("Log in", "The credentials are accepted. Press Verify on a processor to try a folder.");
            }
        });
        return !results.isEmpty()
                ? results
                : List.of(
                        Verification.result(
                                "Log in",
                                ConfigVerificationResult.Outcome.SKIPPED,
                                "These credentials can be tried only on a folder. Press Verify on a processor that uses them."));
    }
}
