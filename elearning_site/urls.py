"""The site's URLs."""

from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path

from elearning_site.sign_in import ChangePassword

urlpatterns = [
    path("accounts/login/", auth.LoginView.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/password/", ChangePassword.as_view(), name="password_change"),
    # The admin's own form would not count wrong passwords.
    path("admin/password_change/", ChangePassword.as_view(), name="admin_password_change"),
    path("admin/", admin.site.urls),
    path("", include("phrasemine_app.urls")),
]

handler500 = "phrasemine_app.views.page.server_error"
