"""The concept hierarchy: concepts hold terms, and terms retrieve resources."""

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from phrasemine_app.models.courses import Course
from phrasemine_app.models.resources import Resource
from phrasemine_app.models.topics import PHRASE_LENGTH


class Concept(models.Model):
    """A node of a course's concept hierarchy."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="concepts", db_index=False)
    number = models.IntegerField()
    """The engine's name for it, and its address."""
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    heads = models.JSONField(default=list)
    """The numbers of the terms, at or below it, whose texts make its label."""
    label = models.TextField(_("label"), blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_concept_number")
        ]
        indexes = [models.Index(fields=["course", "parent"], name="phrasemine_subconcepts")]
        verbose_name = _("concept")
        verbose_name_plural = _("concepts")

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        """The name that pages show."""
        return self.label or gettext("Untitled concept")


class Term(models.Model):
    """A word or phrase of one concept. Its text is blank while it has no source to show it by."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="terms", db_index=False)
    number = models.IntegerField()
    concept = models.ForeignKey(Concept, models.CASCADE, related_name="terms")
    text = models.CharField(_("text"), max_length=PHRASE_LENGTH, blank=True)
    sources = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "number"], name="phrasemine_term_number")
        ]

    def __str__(self) -> str:
        return self.text


class Mention(models.Model):
    """A link from a term to a resource that it retrieves."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="mentions")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="mentions")
