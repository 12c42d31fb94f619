# The smallest Rails application that has users. The test adds the recipe's initializer, form and action.
require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "recaptcha"

class Shop < Rails::Application
  config.load_defaults Rails::VERSION::STRING.to_f
  config.eager_load = true
  config.secret_key_base = "only for this test"
  routes.append { resources :users, only: %i[new create show] }
end

Shop.initialize!
ActiveRecord::Schema.define { create_table(:users) { |table| table.string :name } }

run Shop
