package io.parquetfileset.services;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;

/** Holds the credentials that its properties gave when it was enabled. */
public abstract class CredentialsService extends AbstractControllerService implements StorageCredentials {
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

    /** Empty where it is unset. */
    static String text(PropertyContext context, PropertyDescriptor property) {
        return requireNonNullElse(context.getProperty(property).getValue(), "").strip();
    }
}
